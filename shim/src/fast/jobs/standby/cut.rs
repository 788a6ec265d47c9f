//! Cuts the edited file in two, and hides the cut from clang's messages.
//!
//! In place of the file, clang reads its head: the directives up to the last leading `#include`, and
//! then an `#include` of the rest. The rest is a named pipe, so clang waits there.

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::clang::directives;

/// The name under which the head includes the rest. It is mapped into the edited file's directory, so
/// that its `#include` lines find the same headers.
pub(super) const REST: &str = ".hipshim-rest";

/// The file name that clang's messages give to the lines that we insert at the cut.
const SEAM: &str = "<hipshim-seam>";

/// The directives that keep their meaning when they are moved into the head.
const IN_HEAD: [&str; 12] = [
    "include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "pragma",
    "error", "warning",
];

/// The effect of these pragmas and directives depends on which file contains them.
const OF_THE_FILE: [&str; 3] = ["system_header", "include_next", "GCC dependency"];

/// Fragments of the warnings that clang gives in a header but not in the main source.
const OF_HEADERS: [&str; 2] = [" in header", "missing a nullability"];

/// The rest is one include level too deep. So any use of `__INCLUDE_LEVEL__`, however it is spelt, is
/// made an error at the seam.
const NO_INCLUDE_LEVEL: &str = "#pragma clang diagnostic push
#pragma clang diagnostic ignored \"-Weverything\"
#undef __INCLUDE_LEVEL__
#define __INCLUDE_LEVEL__ @
#pragma clang diagnostic pop
";

#[derive(Serialize, Deserialize)]
pub(super) struct Cut {
    /// The edited file, as clang spells it.
    pub file: BString,
    pub is_source: bool,
    /// The start of the file's text.
    head: BString,
    /// Whether the head ends within the file's include guard.
    is_in_guard: bool,
}

impl Cut {
    pub(super) fn of(file: BString, is_source: bool, text: &[u8]) -> Self {
        let outer_depth = i32::from(directives::guard(text).is_some());
        let (mut depth, mut end, mut is_due) = (0, 0, false);
        for directive in directives::leading(text) {
            depth += directive.nesting();
            if depth < outer_depth || !IN_HEAD.iter().any(|it| it.as_bytes() == directive.name) {
                break;
            }
            is_due |= directive.name == b"include" || directive.is_pragma_once();
            if is_due && depth == outer_depth {
                (end, is_due) = (directive.bytes.end, false);
            }
        }
        Self {
            file,
            is_source,
            head: text[..end].into(),
            is_in_guard: end > 0 && outer_depth > 0,
        }
    }

    /// What clang reads in the file's place.
    pub(super) fn head(&self) -> BString {
        let guard_end = if self.is_in_guard { "#endif\n" } else { "" };
        let mark = format!("#line 1 \"{SEAM}\"\n");
        let seam = format!("{mark}{NO_INCLUDE_LEVEL}{mark}#include \"{REST}\"\n{guard_end}");
        [self.head.as_slice(), seam.as_bytes()].concat().into()
    }

    /// What to write to the pipe, given the file's current text. `None` if its head has changed.
    pub(super) fn rest(&self, text: &[u8]) -> Option<BString> {
        let rest = text.strip_prefix(self.head.as_slice())?;
        if self.is_in_guard && directives::guard(text).is_none() {
            return None;
        }
        // The guard's `#endif` is in the rest, and needs a matching `#if` there.
        let guard_start = match self.is_in_guard {
            true => format!("#line 1 \"{SEAM}\"\n#if 1\n"),
            false => String::new(),
        };
        let line = self.head.lines().count() + 1;
        let start = format!("{guard_start}#line {line} \"{}\"\n", self.file);
        Some([start.as_bytes(), rest].concat().into())
    }

    /// Names a construct in this text whose meaning the cut would change.
    pub(super) fn obstacle(&self, text: &[u8]) -> Option<&'static str> {
        let rest = text.strip_prefix(self.head.as_slice()).unwrap_or(text);
        if let Some(word) = OF_THE_FILE.into_iter().find(|it| text.contains_str(it)) {
            Some(word)
        } else if words_after(rest, "pragma").any(|it| it == b"once") {
            Some("a late #pragma once")
        } else if has_misspelt_guard(text) {
            Some("what may be a misspelt include guard")
        } else if text::without_mark(rest).len() < rest.len() {
            Some("a byte-order mark before code")
        } else {
            None
        }
    }

    /// The messages as they would be without the cut. `None` if the cut cannot be hidden.
    pub(super) fn hidden_in(&self, messages: &[u8]) -> Option<Vec<u8>> {
        let messages = messages.replace(format!("In file included from {SEAM}:1:\n"), "");
        let shows = messages.contains_str(SEAM) || messages.contains_str(REST);
        let differs = match self.is_source {
            true => OF_HEADERS.iter().any(|it| messages.contains_str(it)),
            // Clang prints the include stack again whenever its messages cross the cut.
            false => self.is_head_named_in(&messages),
        };
        (!shows && !differs).then_some(messages)
    }

    fn is_head_named_in(&self, messages: &[u8]) -> bool {
        let name = self.file.rsplit_str("/").next().unwrap_or_default();
        let head_lines = self.head.lines().count();
        let is_in_head = |place: &[u8]| {
            let number = place.strip_prefix(b":")?.split_str(":").next()?;
            Some(text::parse::<usize>(number)? <= head_lines)
        };
        let lines = messages.lines();
        lines
            .filter(|line| !line.contains_str("In file included from "))
            .flat_map(|line| line.split_str(name).skip(1))
            .any(|place| is_in_head(place) == Some(true))
    }
}

/// Whether a `#line` and `-remap-file` take this name as it is.
pub(super) fn is_plain_name(name: &[u8]) -> bool {
    name.is_utf8() && name.find_byteset("\"\\?;\r\n").is_none()
}

/// Clang does not warn of an unused static in the rest of a source, so no pragma may make that warning an
/// error. Macros can assemble such a pragma, so any line with a piece of one counts unless plainly harmless.
pub(super) fn line_that_may_turn_on_errors(text: &[u8]) -> Option<&[u8]> {
    let is_suspect = |line: &&[u8]| {
        let may_be_pragma = ["#", "GCC", "clang"].iter().any(|it| line.contains_str(it));
        words_after(line, "diagnostic").any(|word| match word {
            b"push" | b"pop" | b"ignored" | b"warning" => false,
            b"error" | b"fatal" => true,
            _ => may_be_pragma,
        })
    };
    let names_file = |line: &[u8]| match line.strip_prefix(b"#").map(<[u8]>::trim_ascii_start) {
        Some([b'0'..=b'9', ..]) => true,
        directive => directive.is_some_and(|it| it.starts_with(b"include")),
    };
    let lines = text.lines().filter(|it| it.contains_str("diagnostic"));
    lines.filter(|it| !names_file(it)).find(is_suspect)
}

/// Finds a macro that may expand to the `system_header` pragma. Clang ignores the pragma in a source,
/// but would obey it in the included rest, and so hide warnings that are errors.
pub(super) fn macro_for_system_header(preprocessed: &[u8]) -> Option<&[u8]> {
    let mut definitions = preprocessed.lines().filter(|it| it.starts_with(b"#define"));
    definitions.find(|it| words_after(it, "system_header").next().is_some())
}

/// Clang warns of a misspelt guard only when the `#ifndef` is first in its file, which the cut may change.
fn has_misspelt_guard(text: &[u8]) -> bool {
    let leading = directives::leading(text);
    let [test, definition, ..] = leading.as_slice() else {
        return false;
    };
    let is_negative = test.operand.trim_ascii_start().starts_with(b"!");
    let may_be_guard = test.name == b"ifndef" || (test.name == b"if" && is_negative);
    let defined = directives::identifier_at_start_of(definition.operand);
    let mut tested = test.operand.split(|it| !directives::is_in_identifier(*it));
    may_be_guard && definition.name == b"define" && !tested.any(|it| it == defined)
}

/// The identifier after each occurrence of `first`, or an empty slice where no identifier follows.
fn words_after<'a>(text: &'a [u8], first: &'a str) -> impl Iterator<Item = &'a [u8]> {
    let is_part = |byte: Option<&u8>| byte.is_some_and(|it| directives::is_in_identifier(*it));
    text.find_iter(first).filter_map(move |start| {
        let (before, after) = (&text[..start], &text[start + first.len()..]);
        let is_whole = !is_part(before.last()) && !is_part(after.first());
        let after = after.trim_start_with(|it| it.is_whitespace() || it == '\\');
        is_whole.then(|| directives::identifier_at_start_of(after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> Cut {
        Cut::of("a.h".into(), false, text.as_bytes())
    }

    #[test]
    fn the_head_ends_after_the_last_include_and_outside_its_conditional() {
        for (head, rest) in [
            ("// c\r\n#include <a>\r\n", "#define N 1\r\nint i;\r\n"),
            ("#if A\n#include <a>\n#else\n#endif\n", "int i;\n"),
            ("#include <a>\n", "#if A\n#include <b>\nint i;\n#endif\n"),
            ("#include <a>\n", "#line 7\n#include <b>\n"),
            ("\u{feff}#pragma once\n", "int i;"),
            ("#ifndef G\n#define G\n#include <a>\n", "#endif\n"),
            ("", "#ifndef G\n#define G\nint i;\n#endif\n"),
            (
                "",
                "#ifndef G\n#define G\n#include <a>\nint i;\n#else\n#endif\n",
            ),
        ] {
            assert_eq!(cut(&format!("{head}{rest}")).head, head);
        }
    }

    #[test]
    fn the_rest_fits_only_behind_the_same_head_and_guard() {
        let head = "#ifndef G\n#define G\n#include <a>\n";
        let cut = cut(&format!("{head}#endif\n"));
        let rest = |text: String| cut.rest(text.as_bytes());
        let edited = rest(format!("{head}int i;\n#endif\n")).unwrap();
        assert!(edited.ends_with(b"#if 1\n#line 4 \"a.h\"\nint i;\n#endif\n"));
        assert_eq!(rest(format!("{head}#endif\nint i;\n")), None);
        assert_eq!(rest(format!("\n{head}#endif\n")), None);
    }

    #[test]
    fn a_pragma_is_harmless_only_when_that_is_plain_to_see() {
        for (line, is_harmless) in [
            ("#pragma GCC diagnostic ignored \"-Wall\"", true),
            ("// A diagnostic variable.", true),
            ("#define show_diagnostic(x) x", true),
            ("# 1 \"diagnostic/a.h\"", true),
            ("#include <diagnostic.h>", true),
            ("PRAGMA(VENDOR diagnostic error \"-Wall\")", false),
            ("#define DIAG(k, w) PRAGMA(GCC diagnostic k w)", false),
            ("# pragma GCC diagnostic /* c */ error \"-Wall\"", false),
            ("#pragma GCC diagnostic \\", false),
        ] {
            let found = line_that_may_turn_on_errors(line.as_bytes());
            assert_eq!(found.is_none(), is_harmless, "{line}");
        }
    }
}
