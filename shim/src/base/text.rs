//! Small readers for the text that users hand us.

use std::borrow::Cow;
use std::str::FromStr;

use bstr::{BString, ByteSlice};
use encoding_rs::{Encoding, UTF_8};

/// Reads a file as clang reads a response file: a byte-order mark is dropped, and UTF-16 that has
/// one becomes UTF-8. Other bytes stay as they are. `None` for broken UTF-16.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    match Encoding::for_bom(bytes) {
        Some((utf16, mark)) if utf16 != UTF_8 => utf16
            .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
            .map(|text| text.into_owned().into_bytes().into()),
        _ => Some(without_mark(bytes).into()),
    }
}

/// Clang drops UTF-8's byte-order mark from a source too.
pub(crate) fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// One text, with a newline after each line.
pub(crate) fn join_lines(lines: impl IntoIterator<Item = BString>) -> Vec<u8> {
    let mut text = Vec::new();
    for line in lines {
        text.extend_from_slice(&line);
        text.push(b'\n');
    }
    text
}

/// `start` and `rest` as one word.
pub(crate) fn joined(start: impl AsRef<[u8]>, rest: impl AsRef<[u8]>) -> BString {
    [start.as_ref(), rest.as_ref()].concat().into()
}

/// The runs of digits in a name, for sorting by version: `a-3.10.0` after `a-3.9.0-1234`.
pub(crate) fn numbers(name: &[u8]) -> Vec<u64> {
    let runs = name.split(|byte| !byte.is_ascii_digit());
    runs.filter_map(parse).collect()
}

/// The numbers of `1.2.3`. `None` if any part is no number.
pub(crate) fn dotted_numbers<T: FromStr>(text: &[u8]) -> Option<Vec<T>> {
    text.split_str(".").map(parse).collect()
}

pub(crate) fn parse<T: FromStr>(bytes: &[u8]) -> Option<T> {
    std::str::from_utf8(bytes).ok()?.parse().ok()
}

/// The number that a text starts with.
pub(crate) fn leading_number(text: &[u8]) -> Option<u32> {
    let digits = text.split(|byte| !byte.is_ascii_digit()).next()?;
    parse(digits)
}
