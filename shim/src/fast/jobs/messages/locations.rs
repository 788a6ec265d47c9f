//! Finds the line numbers in clang's messages, and changes them.

use std::ops::Range;

use bstr::{BString, ByteSlice};

use crate::base::text;

const INCLUDED_FROM: &str = "In file included from ";

/// Clang writes the number of a quoted line in this many columns, unless it needs more.
const GUTTER: usize = 5;
const FIRST_WIDE_NUMBER: usize = 10_000;

/// Applies `new_number` to the line numbers of each file whose name `is_edited` accepts. `None` if the
/// messages name a line that has no new number.
pub(super) fn moved(
    messages: &[u8],
    is_edited: &dyn Fn(&[u8]) -> bool,
    new_number: &dyn Fn(usize) -> Option<usize>,
) -> Option<BString> {
    let mut moved = BString::default();
    let mut is_in_edited_file = false;
    for line in messages.lines_with_terminator() {
        let (colours, rest) = line.split_at(length_of_colours(line));
        let mut rest = rest.to_vec();
        if let Some(gutter) = gutter_of(&rest) {
            let old = text::parse::<usize>(rest[gutter.clone()].trim_ascii());
            if let Some(old) = old.filter(|_| is_in_edited_file) {
                let new = new_number(old).filter(|new| old.max(*new) < FIRST_WIDE_NUMBER)?;
                rest.splice(gutter, format!("{new:GUTTER$}").bytes());
            }
        } else if let Some((name, digits)) = location_of(&rest) {
            is_in_edited_file = is_edited(name);
            if is_in_edited_file {
                let new = new_number(text::parse(&rest[digits.clone()])?)?;
                rest.splice(digits, new.to_string().bytes());
            }
        }
        moved.extend(colours);
        moved.extend(rest);
    }
    Some(moved)
}

fn length_of_colours(line: &[u8]) -> usize {
    let mut rest = line;
    while let Some(sequence) = rest.strip_prefix(b"\x1b[")
        && let Some((_, after)) = sequence.split_once_str("m")
    {
        rest = after;
    }
    line.len() - rest.len()
}

/// The part before the bar, in a line that quotes the source or marks a place in it.
fn gutter_of(line: &[u8]) -> Option<Range<usize>> {
    let end = line.find(" |").filter(|end| *end >= GUTTER)?;
    let is_number = line[..end].trim_ascii().iter().all(u8::is_ascii_digit);
    is_number.then_some(0..end)
}

/// The `FILE:LINE:` with which a line starts.
fn location_of(line: &[u8]) -> Option<(&[u8], Range<usize>)> {
    let rest = line.strip_prefix(INCLUDED_FROM.as_bytes()).unwrap_or(line);
    rest.find_iter(":").find_map(|colon| {
        let after = &rest[colon + 1..];
        let count = after.iter().take_while(|it| it.is_ascii_digit()).count();
        let start = line.len() - after.len();
        let is_location = count > 0 && after.get(count) == Some(&b':');
        is_location.then_some((&rest[..colon], start..start + count))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_edit(messages: &str) -> Option<BString> {
        let new_number = |line| (line != 5).then_some(line + 2);
        moved(messages.as_bytes(), &|name| name == b"a: b.h", &new_number)
    }

    #[test]
    fn only_the_lines_of_the_edited_file_move() {
        let messages = |include: u32, first: u32, second: u32| {
            format!(
                "In file included from a: b.h:{include}:\nc.h:5:1: warning: w\n    5 | c\n      | ^\n\
                 \x1b[0m\x1b[1ma: b.h:{first}:3: \x1b[0mnote\n\x1b[0m{first:5} | \"a: b.h:5:\"\n\
                 {second:5} | d\n1 warning generated.\n"
            )
        };
        assert_eq!(after_edit(&messages(1, 8, 9)).unwrap(), messages(3, 10, 11));
    }

    #[test]
    fn a_line_that_is_gone_or_needs_a_wider_gutter_cannot_be_shown() {
        assert_eq!(after_edit("a: b.h:5:1: warning: w\n"), None);
        assert_eq!(after_edit("a: b.h:4:1: note\n    4 | a\n    5 | b\n"), None);
        assert_eq!(after_edit("a: b.h:9999:1: note\n 9999 | a\n"), None);
    }
}
