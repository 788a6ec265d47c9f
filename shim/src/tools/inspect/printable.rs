//! Escapes text from a file, so that it cannot control the terminal.

use std::fmt::Display;

/// Control codes, and the marks that reverse the direction of text.
pub(crate) fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text, with unsafe characters escaped.
pub(crate) fn printable(text: impl Display) -> String {
    let text = text.to_string();
    // A fast path for printable ASCII, which is nearly all text.
    if text
        .bytes()
        .fold(true, |is_plain, it| is_plain & matches!(it, b' '..=b'~'))
    {
        return text;
    }
    let mut safe = String::new();
    for character in text.chars() {
        if is_unsafe(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}
