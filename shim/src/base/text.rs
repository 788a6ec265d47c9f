//! Decoding of the text files that users hand us.

use std::borrow::Cow;

use bstr::BString;

/// Drops a byte-order mark, and turns UTF-16 that has one into UTF-8. `None` for broken UTF-16.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    let (body, is_little_endian) = match bytes {
        [0xEF, 0xBB, 0xBF, body @ ..] => return Some(body.into()),
        [0xFF, 0xFE, body @ ..] => (body, true),
        [0xFE, 0xFF, body @ ..] => (body, false),
        _ => return Some(bytes.into()),
    };
    let (pairs, []) = body.as_chunks::<2>() else {
        return None;
    };
    let to_unit = if is_little_endian {
        u16::from_le_bytes
    } else {
        u16::from_be_bytes
    };
    let characters = char::decode_utf16(pairs.iter().map(|&pair| to_unit(pair)));
    let text: String = characters.collect::<Result<_, _>>().ok()?;
    Some(text.into_bytes().into())
}

/// One text, with a newline after each line.
pub fn join_lines(lines: impl IntoIterator<Item = BString>) -> Vec<u8> {
    lines
        .into_iter()
        .flat_map(|line| Vec::from(line).into_iter().chain([b'\n']))
        .collect()
}

/// The runs of digits in a name, for sorting by version: `rocm-3.10.0` after `rocm-3.9.0-1234`.
pub fn numbers(name: &[u8]) -> Vec<u64> {
    name.split(|byte| !byte.is_ascii_digit())
        .filter_map(parse)
        .collect()
}

pub fn parse<T: std::str::FromStr>(bytes: &[u8]) -> Option<T> {
    std::str::from_utf8(bytes).ok()?.parse().ok()
}

/// The number that a text starts with.
pub fn leading_number(text: &[u8]) -> Option<u32> {
    parse(text.split(|byte| !byte.is_ascii_digit()).next()?)
}
