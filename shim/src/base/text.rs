//! Small readers for the text that users hand us.

use std::borrow::Cow;
use std::str::FromStr;

use bstr::{BString, ByteSlice};

/// Reads a file as clang reads a response file: a byte-order mark is dropped, and UTF-16 that has
/// one becomes UTF-8. Other bytes stay as they are. `None` for broken UTF-16.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    match bytes {
        [0xEF, 0xBB, 0xBF, body @ ..] => Some(body.into()),
        [0xFF, 0xFE, body @ ..] => from_utf16(body, u16::from_le_bytes).map(Cow::from),
        [0xFE, 0xFF, body @ ..] => from_utf16(body, u16::from_be_bytes).map(Cow::from),
        _ => Some(bytes.into()),
    }
}

fn from_utf16(bytes: &[u8], to_unit: fn([u8; 2]) -> u16) -> Option<Vec<u8>> {
    let (pairs, []) = bytes.as_chunks::<2>() else {
        return None;
    };
    let units: Vec<u16> = pairs.iter().copied().map(to_unit).collect();
    String::from_utf16(&units).ok().map(String::into_bytes)
}

/// One text, with a newline after each line.
pub fn join_lines(lines: impl IntoIterator<Item = BString>) -> Vec<u8> {
    let mut text = Vec::new();
    for line in lines {
        text.extend_from_slice(&line);
        text.push(b'\n');
    }
    text
}

/// `start` and `rest` as one word.
pub fn joined(start: impl AsRef<[u8]>, rest: impl AsRef<[u8]>) -> BString {
    [start.as_ref(), rest.as_ref()].concat().into()
}

/// The runs of digits in a name, for sorting by version: `rocm-3.10.0` after `rocm-3.9.0-1234`.
pub fn numbers(name: &[u8]) -> Vec<u64> {
    let runs = name.split(|byte| !byte.is_ascii_digit());
    runs.filter_map(parse).collect()
}

/// The numbers of `1.2.3`. `None` if any part is no number.
pub fn dotted_numbers<T: FromStr>(text: &[u8]) -> Option<Vec<T>> {
    text.split_str(".").map(parse).collect()
}

pub fn parse<T: FromStr>(bytes: &[u8]) -> Option<T> {
    std::str::from_utf8(bytes).ok()?.parse().ok()
}

/// The number that a text starts with.
pub fn leading_number(text: &[u8]) -> Option<u32> {
    let digits = text.split(|byte| !byte.is_ascii_digit()).next()?;
    parse(digits)
}
