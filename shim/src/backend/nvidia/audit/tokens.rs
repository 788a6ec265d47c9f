//! The tokens of the C that nvcc's front end writes.

use bstr::ByteSlice;

use crate::base::{Diagnostic, text};

/// A word or a punctuator, and where it starts.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a [u8],
    pub offset: usize,
}

impl Token<'_> {
    pub(super) fn is(self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    pub(super) fn is_name(self) -> bool {
        is_in_word(self.text[0]) && !self.text[0].is_ascii_digit()
    }
}

/// Literals and the preprocessor's lines are left out.
pub(super) fn tokens(source: &[u8]) -> impl Iterator<Item = Token<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let offset = end;
            let rest = &source[offset..];
            let (length, is_token) = match *rest {
                [] => return None,
                [b'#', ..] => (rest.find_byte(b'\n').unwrap_or(rest.len()), false),
                [b'"' | b'\'', ..] => (quoted_length(rest), false),
                [b'-', b'>', ..] => (2, true),
                [b'0'..=b'9', ..] => (run_length(rest, |it| is_in_word(it) || it == b'.'), false),
                [first, ..] if is_in_word(first) => (run_length(rest, is_in_word), true),
                [first, ..] => (1, !first.is_ascii_whitespace()),
            };
            end += length;
            let is_literals_prefix =
                is_in_word(rest[0]) && matches!(rest.get(length), Some(b'"' | b'\''));
            if is_token && !is_literals_prefix {
                let text = &rest[..length];
                return Some(Token { text, offset });
            }
        }
    })
}

/// As `k.hip:7`, by the last line marker before the offset.
fn place(source: &[u8], offset: usize) -> Option<String> {
    let mut lines = source[..offset].rsplit_str("\n").enumerate();
    lines.find_map(|(distance, line)| {
        let (number, file) = line_marker(line)?;
        let number = (number as usize + distance).saturating_sub(1);
        Some(format!("{}:{number}", file.as_bstr()))
    })
}

/// The next line's number and file.
pub(super) fn line_marker(line: &[u8]) -> Option<(u32, &[u8])> {
    let marker = line.strip_prefix(b"# ").or(line.strip_prefix(b"#line "))?;
    Some((
        text::leading_number(marker)?,
        marker.split_str("\"").nth(1)?,
    ))
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$".contains(&byte) || !byte.is_ascii()
}

fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|it| belongs(**it)).count()
}

fn quoted_length(text: &[u8]) -> usize {
    let mut index = 1;
    while let Some(&byte) = text.get(index) {
        index += if byte == b'\\' { 2 } else { 1 };
        if byte == text[0] {
            break;
        }
    }
    index.min(text.len())
}

/// An error that starts with the file and line of that offset, if the source's line markers give them.
pub(super) fn error_at(source: &[u8], offset: usize, message: &str) -> Diagnostic {
    match place(source, offset) {
        Some(place) => Diagnostic::new(format!("{place}: {message}")),
        None => Diagnostic::new(message),
    }
}
