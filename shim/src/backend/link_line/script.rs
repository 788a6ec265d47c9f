//! The files that a linker script adds to a link.

use bstr::{BString, ByteSlice};

/// One thing that a script says about the link's inputs.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum ScriptItem {
    /// A file's name, or `-l` and a library's.
    Input(BString),
    SearchDirectory(BString),
}

pub(super) fn entries(script: &[u8]) -> Vec<ScriptItem> {
    let mut entries = Vec::new();
    // The word before each parenthesis that is open.
    let mut commands: Vec<&[u8]> = Vec::new();
    let name = |token: &[u8]| BString::from(token.trim_with(|it| it == '"'));
    let mut tokens = tokens(script).peekable();
    while let Some(token) = tokens.next() {
        if tokens.next_if(|next| *next == b"(").is_some() {
            commands.push(token);
        } else if token == b")" {
            commands.pop();
        } else if token == b"(" {
            commands.push(token);
        } else if token == b"INCLUDE" {
            entries.extend(tokens.next().map(name).map(ScriptItem::Input));
        } else {
            match commands.first().copied() {
                Some(b"INPUT" | b"GROUP" | b"STARTUP") => {
                    entries.push(ScriptItem::Input(name(token)))
                }
                Some(b"SEARCH_DIR") => entries.push(ScriptItem::SearchDirectory(name(token))),
                _ => {}
            }
        }
    }
    entries
}

/// Words, quoted strings and parentheses, without comments.
fn tokens(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    const SEPARATORS: &str = " \t\r\n,;";
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find_not_byteset(SEPARATORS)?..];
            let Some(comment) = rest.strip_prefix(b"/*") else {
                break;
            };
            rest = comment.split_once_str("*/")?.1;
        }
        let length = match rest[0] {
            b'(' | b')' => Some(1),
            b'"' => rest[1..].find_byte(b'"').map(|end| end + 2),
            _ => rest.find_byteset(" \t\r\n,;()"),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_that_add_files_count() {
        let script = b"/* INPUT(no.a) */ OUTPUT_FORMAT(elf64-x86-64) SEARCH_DIR(\"/a b\");\r\n\
            GROUP ( a.a, AS_NEEDED(-lb) \"c (1).a\" )\n INCLUDE more.ld\n\
            SECTIONS { .text : { *(.text) k.o(.data) } }";
        let input = |name: &str| ScriptItem::Input(name.into());
        let directory = ScriptItem::SearchDirectory("/a b".into());
        let expected = [
            directory,
            input("a.a"),
            input("-lb"),
            input("c (1).a"),
            input("more.ld"),
        ];
        assert_eq!(entries(script), expected);
    }
}
