//! An edit that leaves the pragmas of a file, and the lines that each one governs, as they were.

use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;

use super::macros::{Macros, identifiers};
use crate::clang::directives::is_continued;

/// Code that contains one of these may be a directive or part of a pragma, or may hide the lines after it.
const DOUBTFUL: [&str; 6] = ["#", "%:", "??", "R\"", "-W", "diagnostic"];

const PRAGMA_OPERATORS: &[&str] = &["_Pragma", "__pragma"];
const MESSAGE_PRAGMAS: &[&str] = &["diagnostic", "system_header"];

/// Even an edit of plain code can change the values that these macros have after it.
const RUNNING_NUMBERS: &[&str] = &["__LINE__", "__COUNTER__"];

/// These pragmas affect only the loop that follows them.
const LOOP_PRAGMAS: [&str; 3] = ["#pragma unroll", "#pragma nounroll", "#pragma clang loop"];

/// One stretch of lines that has been replaced. Lines count from 1.
pub(super) struct Edit {
    old: Range<usize>,
    new_end: usize,
    /// Old lines whose text also occurs in the edited stretch, so that their new numbers are ambiguous.
    uncertain: HashSet<usize>,
}

impl Edit {
    /// `None` unless everything from the first difference to the last is plain code in both versions.
    pub(super) fn between(old: &[u8], new: &[u8], macros: &Macros) -> Option<Self> {
        if [old, new].into_iter().any(numbers_lines_otherwise) {
            return None;
        }
        // The edit may be inside a macro call that takes a diagnostic pragma as an argument.
        let code = lines_of(new, |line| !line.starts_with(b"#"));
        if macros.may_give(&code, PRAGMA_OPERATORS) && macros.may_give(&code, MESSAGE_PRAGMAS) {
            return None;
        }
        let old: Vec<&[u8]> = old.lines_with_terminator().collect();
        let new: Vec<&[u8]> = new.lines_with_terminator().collect();
        let start = common_length(old.iter(), new.iter());
        let tail = common_length(old[start..].iter().rev(), new[start..].iter().rev());
        let (old_end, new_end) = (old.len() - tail, new.len() - tail);

        let is_in_directive = old[..start].last().is_some_and(|it| is_continued(it));
        let stretches = [&old[start..old_end], &new[start..new_end]];
        let are_plain = stretches.iter().all(|lines| is_plain(lines, macros));
        let edited: HashSet<&[u8]> = stretches.concat().into_iter().collect();
        let is_uncertain = |number: &usize| edited.contains(old[number - 1]);
        (are_plain && !is_in_directive).then(|| Self {
            uncertain: (1..=old.len()).filter(is_uncertain).collect(),
            old: start + 1..old_end + 1,
            new_end: new_end + 1,
        })
    }

    /// `None` for a line that may have been replaced.
    pub(super) fn new_number(&self, line: usize) -> Option<usize> {
        if self.uncertain.contains(&line) {
            return None;
        }
        if line < self.old.start {
            return Some(line);
        }
        Some(line.checked_sub(self.old.end)? + self.new_end)
    }
}

/// Whether an edit of plain code, in any file, may change which branch of an `#if` in `text` is taken.
pub(super) fn may_switch_branch(text: &[u8], macros: &Macros) -> bool {
    let is_condition = |line: &[u8]| {
        let name = line
            .strip_prefix(b"#")
            .and_then(|it| identifiers(it).next());
        matches!(name, Some(b"if" | b"elif"))
    };
    let conditions = lines_of(text, is_condition);
    let names: Vec<&[u8]> = identifiers(&conditions).collect();
    let expanded = names.windows(2).filter(|pair| pair[0] != b"defined");
    let expanded = bstr::join(" ", expanded.map(|pair| pair[1]));
    macros.may_give(&expanded, RUNNING_NUMBERS)
}

/// The lines that `is_wanted` accepts, each with its continuation lines.
fn lines_of(text: &[u8], is_wanted: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let mut wanted = Vec::new();
    let mut verdict: Option<bool> = None;
    for line in text.lines_with_terminator() {
        if *verdict.get_or_insert_with(|| is_wanted(line.trim_ascii_start())) {
            wanted.extend(line);
        }
        verdict = verdict.filter(|_| is_continued(line));
    }
    wanted
}

fn common_length<T: PartialEq>(
    one: impl Iterator<Item = T>,
    other: impl Iterator<Item = T>,
) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).count()
}

/// Whether clang may number the lines differently from us, because of a `#line` or a lone carriage return.
fn numbers_lines_otherwise(text: &[u8]) -> bool {
    text.lines().any(|line| {
        let directive = line.trim_ascii_start().strip_prefix(b"#");
        let is_marker = directive.is_some_and(|it| {
            matches!(
                it.trim_ascii_start(),
                [b'0'..=b'9', ..] | [b'l', b'i', b'n', b'e', ..]
            )
        });
        is_marker || line.contains(&b'\r')
    })
}

fn is_plain(lines: &[&[u8]], macros: &Macros) -> bool {
    let is_doubtful = |line: &&[u8]| {
        let code = line.trim_ascii_start();
        let mut pragmas = LOOP_PRAGMAS.iter();
        let operand = pragmas.find_map(|it| code.strip_prefix(it.as_bytes()));
        let code = operand.unwrap_or(code);
        is_continued(code) || DOUBTFUL.iter().any(|it| code.contains_str(it))
    };
    let code = lines.concat();
    !lines.iter().any(is_doubtful)
        && has_whole_comments(&code)
        && !macros.may_give(&code, PRAGMA_OPERATORS)
}

/// Whether every block comment that starts or ends in `code` lies wholly within it.
fn has_whole_comments(mut code: &[u8]) -> bool {
    while let Some((before, comment)) = code.split_once_str("/*") {
        let own_line = before.rsplit_str("\n").next().unwrap_or(before);
        let Some((inside, after)) = comment.split_once_str("*/") else {
            return false;
        };
        // Inside a string or a line comment, `/*` starts no comment.
        let may_be_no_comment = own_line.contains_str("//") || own_line.contains(&b'"');
        if before.contains_str("*/") || (may_be_no_comment && inside.contains(&b'\n')) {
            return false;
        }
        code = after;
    }
    !code.contains_str("*/")
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "#define HUSH _Pragma(X)\n#define TWO \\\n2\na;\n#pragma x\nb;\nc;\nd;\n";

    /// The new numbers of `a`, `b`, `c` and `d`.
    fn numbers_after(from: &str, to: &str) -> Option<[Option<usize>; 4]> {
        let texts = [OLD.replace(from, to).into()];
        let macros = Macros::defined_in(&texts, std::iter::empty());
        let edit = Edit::between(OLD.as_bytes(), &texts[0], &macros)?;
        Some([4, 6, 7, 8].map(|line| edit.new_number(line)))
    }

    #[test]
    fn lines_move_with_an_edit_of_plain_code() {
        for (from, to, [a, b, c, d]) in [
            ("a;\n", "\n/* x\n*/\r\na;\n", [7, 9, 10, 11]),
            ("c;\n", "", [4, 6, 0, 7]),
            ("c;\n", "c;\ne;\nc;\n", [4, 6, 0, 10]),
            ("c;\n", "#pragma unroll 2\ne;\n", [4, 6, 0, 9]),
            ("b;\nc;\nd;\n", "e;\nc;\nf;", [4, 0, 0, 0]),
        ] {
            let expected = [a, b, c, d].map(|line| Some(line).filter(|it| *it > 0));
            assert_eq!(numbers_after(from, to), Some(expected), "{to:?}");
        }
    }

    #[test]
    fn a_pragma_that_the_edit_may_switch_from_afar_is_seen() {
        let old = "DROP(\nint a;\nHUSH\n)\n#define HUSH \\\n_Pragma(\"GCC diagnostic pop\")\n";
        for (old, is_followed) in [(old.to_owned(), false), (old.replace("\nHUSH", ""), true)] {
            let texts = [old.replace("DROP", "KEEP").into()];
            let macros = Macros::defined_in(&texts, std::iter::empty());
            let edit = Edit::between(old.as_bytes(), &texts[0], &macros);
            assert_eq!(edit.is_some(), is_followed, "{old}");
        }
        let texts = ["#define NEXT __COUNTER__\n".into()];
        let macros = Macros::defined_in(&texts, std::iter::empty());
        assert!(may_switch_branch(b"#if 0\n# elif 1 < \\\n NEXT\n", &macros));
        assert!(!may_switch_branch(
            b"#ifdef NEXT\n#elif defined(NEXT)\nint a = __LINE__;\n",
            &macros
        ));
    }

    #[test]
    fn an_edit_that_may_move_a_pragma_is_not_followed() {
        for (from, to) in [
            ("a;\n#pragma x\n", "#pragma x\na;\n"),
            ("a;\n#pragma x\nb;", "e;\n#pragma x\nf;"),
            ("c;", "HUSH c;"),
            ("c;", "/**/ #if 0"),
            ("a;", "a; /*"),
            ("a;", "a; */"),
            ("a;", "a; // \\"),
            ("a;", "R\"("),
            ("\n2\n", "\n3\n"),
            ("c;", "c;\re;"),
        ] {
            assert_eq!(numbers_after(from, to), None, "{to:?}");
        }
    }
}
