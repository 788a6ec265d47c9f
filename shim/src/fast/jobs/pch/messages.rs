//! Turns what clang prints with a precompiled header into what it prints without one.

use bstr::{BString, ByteSlice, ByteVec};

use super::details::PchRecord;
use super::preamble::{Preamble, RELATIVE_MARK};
use crate::base::text;

const STANDARD_INPUT: &str = "<stdin>";
const INCLUDED_FROM: &str = "In file included from ";

/// Maps the file names stored in a precompiled header back to those that a plain compile prints.
pub(super) struct Respelling<'a> {
    preamble: &'a Preamble,
    details: &'a PchRecord,
}

impl<'a> Respelling<'a> {
    pub(super) fn of(preamble: &'a Preamble, details: &'a PchRecord) -> Self {
        Self { preamble, details }
    }

    /// Clang stores a path as an absolute one, without `.` in it.
    pub(super) fn stored_name(&self, file: &[u8]) -> BString {
        let dir = if file.starts_with(b"/") {
            &b""[..]
        } else {
            &self.details.dir
        };
        let names = dir.split_str("/").chain(file.split_str("/"));
        let mut stored = BString::default();
        for name in names.filter(|name| !name.is_empty() && *name != b".") {
            stored.push(b'/');
            stored.push_str(name);
        }
        stored
    }

    pub(super) fn apply(&self, messages: &[u8]) -> Vec<u8> {
        if messages.is_empty() {
            return Vec::new();
        }
        let mut messages =
            messages.replace(self.stored_name(STANDARD_INPUT.as_bytes()), STANDARD_INPUT);
        for file in &self.details.included {
            let plain = text::joined(
                file.strip_prefix(RELATIVE_MARK.as_bytes()).unwrap_or(file),
                ":",
            );
            for other in [self.stored_name(file), file.clone()].map(|it| text::joined(it, ":")) {
                if other != plain && messages.contains_str(&other) {
                    messages = messages.replace(other, &plain);
                }
            }
        }
        let mut respelt = Vec::new();
        let mut lines = messages.lines_with_terminator().peekable();
        while let Some(line) = lines.next() {
            let precedes_precompiled_text = lines.peek().is_some_and(|it| is_precompiled_text(it));
            match line.split_once_str(INCLUDED_FROM) {
                // Clang says that the source's first line includes the precompiled text.
                Some((colour, _)) if precedes_precompiled_text => respelt.extend(colour),
                _ => respelt.extend(self.in_real_file(line)),
            }
        }
        respelt
    }

    /// Replaces a `<stdin>` location, which is in the precompiled text, with the real file and line.
    fn in_real_file(&self, line: &[u8]) -> Vec<u8> {
        let Some((before, after)) = line.split_once_str(&format!("{STANDARD_INPUT}:")) else {
            return line.to_vec();
        };
        let digits = after
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let number = text::parse::<usize>(&after[..digits]);
        let Some(place) = number.and_then(|it| self.preamble.place_of(it)) else {
            return line.to_vec();
        };

        let mut lines = Vec::new();
        for (file, number) in place
            .includers
            .iter()
            .filter(|_| before == INCLUDED_FROM.as_bytes())
        {
            lines.extend([before, file, format!(":{number}:\n").as_bytes()].concat());
        }
        lines.extend(
            [
                before,
                &place.file,
                format!(":{}", place.line).as_bytes(),
                &after[digits..],
            ]
            .concat(),
        );
        lines
    }
}

/// Whether a line of an include stack names the text that was precompiled.
fn is_precompiled_text(line: &[u8]) -> bool {
    line.starts_with(format!("{INCLUDED_FROM}{STANDARD_INPUT}:").as_bytes())
}

/// Joins the messages of two runs, and merges their closing counts of warnings and errors.
pub(super) fn join(earlier: &[u8], later: &[u8]) -> Vec<u8> {
    let Some((first, first_count)) = Count::split_from(earlier) else {
        return [earlier, later].concat();
    };
    let Some((second, mut count)) = Count::split_from(later) else {
        return [first, later, &earlier[first.len()..]].concat();
    };
    count.warnings += first_count.warnings;
    [first, second, &count.line()].concat()
}

/// A line such as `2 warnings and 1 error generated when compiling for gfx90a.`
struct Count<'a> {
    warnings: u64,
    errors: u64,
    ending: &'a [u8],
}

impl<'a> Count<'a> {
    /// The messages before the count, and the count.
    fn split_from(messages: &'a [u8]) -> Option<(&'a [u8], Self)> {
        let line = messages.lines_with_terminator().next_back()?;
        let (start, _) = line.split_once_str(" generated")?;
        let mut count = Self {
            warnings: 0,
            errors: 0,
            ending: &line[start.len()..],
        };
        // With colours, the line starts with the escape that resets the previous line's colour.
        let digits = start.rfind("\x1b[0m").map_or(0, |at| at + 4);
        for part in start[digits..].split_str(" and ") {
            let (number, noun) = part.split_once_str(" ")?;
            let field = if noun.starts_with(b"warning") {
                &mut count.warnings
            } else {
                &mut count.errors
            };
            *field = text::parse(number)?;
        }
        Some((&messages[..messages.len() - line.len() + digits], count))
    }

    fn line(&self) -> Vec<u8> {
        let phrase = |(number, noun): (u64, &str)| match number {
            0 => None,
            1 => Some(format!("1 {noun}")),
            _ => Some(format!("{number} {noun}s")),
        };
        let parts: Vec<String> = [(self.warnings, "warning"), (self.errors, "error")]
            .into_iter()
            .filter_map(phrase)
            .collect();
        [parts.join(" and ").as_bytes(), self.ending].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_runs_end_with_one_count() {
        let earlier = "a\n1 warning generated when compiling for host.\n";
        for (later, expected) in [
            ("", earlier),
            ("b\n1 warning generated.\n", "a\nb\n2 warnings generated.\n"),
            (
                "b\n\x1b[0m2 errors generated.\n",
                "a\nb\n\x1b[0m1 warning and 2 errors generated.\n",
            ),
        ] {
            assert_eq!(
                join(earlier.as_bytes(), later.as_bytes()).as_bstr(),
                expected
            );
        }
    }
}
