//! Reads the preprocessor directives with which a file starts. At anything unusual it stops early,
//! which is always safe.

use std::ops::Range;

use bstr::ByteSlice;

use crate::base::text::without_mark;

/// One directive, with its continued lines.
#[derive(Clone)]
pub(crate) struct Directive<'a> {
    pub name: &'a [u8],
    /// What follows the name, comments included.
    pub operand: &'a [u8],
    /// The number of its first line, from 1.
    pub line: usize,
    /// From its `#` to the start of the next line.
    pub bytes: Range<usize>,
}

/// What an `#include` names.
#[derive(Clone, Copy)]
pub(crate) struct HeaderName<'a> {
    pub name: &'a [u8],
    pub is_quoted: bool,
}

impl<'a> Directive<'a> {
    /// `None` for another directive, and for an `#include` of a macro.
    pub(crate) fn included(&self) -> Option<HeaderName<'a>> {
        HeaderName::at_start_of(self.operand).filter(|_| self.name == b"include")
    }

    /// The first identifier of its operand.
    pub(super) fn subject(&self) -> &'a [u8] {
        identifier_at_start_of(self.operand)
    }

    /// How it changes the depth of conditionals.
    pub(crate) fn nesting(&self) -> i32 {
        nesting_of(self.name)
    }

    pub(crate) fn is_pragma_once(&self) -> bool {
        self.name == b"pragma" && self.subject() == b"once"
    }
}

impl<'a> HeaderName<'a> {
    pub(crate) fn at_start_of(text: &'a [u8]) -> Option<Self> {
        let (rest, end) = match text.trim_ascii_start() {
            [b'"', rest @ ..] => (rest, b'"'),
            [b'<', rest @ ..] => (rest, b'>'),
            _ => return None,
        };
        let length = rest
            .find_byteset([end, b'\n'])
            .filter(|at| rest[*at] == end)?;
        Some(Self {
            name: &rest[..length],
            is_quoted: end == b'"',
        })
    }

    /// What each `#include` line of a text names, in every branch and comment.
    pub(crate) fn all_in(text: &'a [u8]) -> impl Iterator<Item = Self> {
        let includes = text
            .lines()
            .filter_map(split_line)
            .filter(|(name, _)| *name == b"include");
        includes.filter_map(|(_, operand)| Self::at_start_of(operand))
    }
}

/// The directives before a file's first line of code.
pub(crate) fn leading(text: &[u8]) -> Vec<Directive<'_>> {
    let mut directives = Vec::new();
    let mut rest = without_mark(text);
    let (mut line, mut counted) = (1, 0);
    while let Some(code) = after_comments(rest)
        && let Some(length) = directive_length(code)
        && let Some((name, operand)) = split_line(&code[..length])
    {
        let start = text.len() - code.len();
        line += text[counted..start].find_iter("\n").count();
        counted = start;
        directives.push(Directive {
            name,
            operand,
            line,
            bytes: start..start + length,
        });
        rest = &code[length..];
    }
    directives
}

/// The macro of an include guard around the whole file.
pub(crate) fn guard(text: &[u8]) -> Option<&[u8]> {
    let directives = leading(text);
    let [test, definition, ..] = directives.as_slice() else {
        return None;
    };
    if test.name != b"ifndef"
        || definition.name != b"define"
        || test.subject() != definition.subject()
    {
        return None;
    }
    let mut depth = 1;
    let mut rest = &text[definition.bytes.end..];
    while depth > 0 {
        let line = rest.lines_with_terminator().next()?;
        let name = split_line(line).map_or(&b""[..], |(name, _)| name);
        if depth == 1 && name.starts_with(b"el") {
            return None;
        }
        depth += nesting_of(name);
        rest = &rest[line.len()..];
    }
    after_comments(rest)?.is_empty().then_some(test.subject())
}

/// The lines that are in no conditional but the file's include guard.
pub(crate) fn unconditional_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut depth = -i32::from(guard(text).is_some());
    text.lines().filter(move |line| {
        depth += split_line(line).map_or(0, |(name, _)| nesting_of(name));
        depth == 0
    })
}

pub(crate) fn is_in_identifier(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(crate) fn identifier_at_start_of(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii_start();
    let length = text
        .iter()
        .take_while(|byte| is_in_identifier(**byte))
        .count();
    &text[..length]
}

fn nesting_of(name: &[u8]) -> i32 {
    match name {
        b"if" | b"ifdef" | b"ifndef" => 1,
        b"endif" => -1,
        _ => 0,
    }
}

/// A directive's name and its operand.
fn split_line(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let directive = line
        .trim_ascii_start()
        .strip_prefix(b"#")?
        .trim_ascii_start();
    Some(directive.split_at(identifier_at_start_of(directive).len()))
}

/// `None` when a comment does not end, or its end is in doubt.
fn after_comments(mut text: &[u8]) -> Option<&[u8]> {
    loop {
        let (comment, rest) = match text.trim_ascii_start() {
            [b'/', b'/', comment @ ..] => {
                let line = comment.lines_with_terminator().next().unwrap_or_default();
                if is_continued(line) {
                    return None;
                }
                comment.split_at(line.len())
            }
            [b'/', b'*', comment @ ..] => comment.split_once_str("*/")?,
            code => return Some(code),
        };
        if comment.contains_str("*\\") || has_rare_line_end(comment) {
            return None;
        }
        text = rest;
    }
}

/// The length of the directive at the start of `code`, with its line end. `None` if there is no
/// directive, or if a comment or a raw string may hide its real end.
fn directive_length(code: &[u8]) -> Option<usize> {
    let mut length = 0;
    for line in code
        .strip_prefix(b"#")
        .map(|_| code)?
        .lines_with_terminator()
    {
        length += line.len();
        if !is_continued(line) {
            break;
        }
    }
    let directive = &code[..length];
    let has_open_comment = directive
        .rsplit_once_str("/*")
        .is_some_and(|(_, rest)| !rest.contains_str("*/"));
    let is_in_doubt =
        has_open_comment || directive.contains_str("R\"") || has_rare_line_end(directive);
    (directive.ends_with(b"\n") && !is_in_doubt).then_some(length)
}

pub(crate) fn is_continued(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"\\")
}

/// A carriage return alone, or the trigraph for a backslash.
fn has_rare_line_end(text: &[u8]) -> bool {
    let is_alone = |at: usize| text.get(at + 1) != Some(&b'\n');
    text.find_iter("\r").any(is_alone) || text.contains_str("??/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_are_read_up_to_code_or_a_doubt() {
        for (text, expected) in [
            (
                "\u{feff}// a\r\n/* b\n#define X */\n # include <a b>\r\n",
                "include:4",
            ),
            (
                "#define A \\\n  1\n#if A // c\n#endif\nint a;\n#undef A\n",
                "define:1 if:3 endif:4",
            ),
            ("// joined \\\n#include <a>\n", ""),
            ("/* open\n#include <a>\n", ""),
            ("#undef A\n#define B /* goes\non */ 1\n", "undef:1"),
            ("#undef A\rint a;\n", ""),
            ("#include <no-line-end>", ""),
        ] {
            let describe = |it: &Directive| format!("{}:{}", it.name.as_bstr(), it.line);
            let found: Vec<String> = leading(text.as_bytes()).iter().map(describe).collect();
            assert_eq!(found.join(" "), expected, "{text:?}");
        }
    }

    #[test]
    fn only_a_guard_around_the_whole_file_is_one() {
        for (text, expected) in [
            ("// a\n#pragma once\nint a;\n", false),
            (
                "#ifndef A\n#define A\n#if B\n#else\n#endif\n#endif // A\n/* end */\n",
                true,
            ),
            ("#ifndef A\n#define A\n#endif\nint a;\n", false),
            ("#ifndef A\n#define A\n#else\n#endif\n", false),
            ("#ifndef A\n#define B\n#endif\n", false),
        ] {
            assert_eq!(guard(text.as_bytes()).is_some(), expected, "{text:?}");
        }
    }
}
