//! The files that the inline assembly in a preprocessed text reads.

use bstr::ByteSlice;

const KEYWORDS: [&[u8]; 3] = [b"asm", b"__asm", b"__asm__"];

/// `None` if a file's name cannot be determined, or if an `.include` may lead to further files.
pub(super) fn files_read(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut names = Vec::new();
    for operands in text.find_iter("asm").filter_map(|at| operands_at(text, at)) {
        let code = string_from(operands)?;
        let folded = code.to_ascii_lowercase();
        if folded.contains_str(".include") {
            return None;
        }
        for start in folded.find_iter(".incbin") {
            let rest = code[start + ".incbin".len()..].trim_ascii_start();
            let (name, _) = rest.strip_prefix(b"\"")?.split_once_str("\"")?;
            names.push(name.to_vec());
        }
    }
    Some(names)
}

/// The text after the opening parenthesis, if the word at `at` starts an `asm` statement.
fn operands_at(text: &[u8], at: usize) -> Option<&[u8]> {
    let start = text[..at].iter().rposition(|it| !is_in_word(it));
    let (word, mut rest) = split_word(&text[start.map_or(0, |it| it + 1)..]);
    if !KEYWORDS.contains(&word) {
        return None;
    }
    // Qualifiers such as `volatile` come first.
    loop {
        rest = match split_word(skip_blanks(rest)) {
            (b"", rest) => return rest.strip_prefix(b"("),
            (_, rest) => rest,
        };
    }
}

/// The joined value of the adjacent string literals at the start of `text`. `None` if there is no literal.
fn string_from(text: &[u8]) -> Option<Vec<u8>> {
    let mut string = Vec::new();
    let mut rest = read_literal(skip_blanks(text), &mut string)?;
    while let Some(after) = read_literal(skip_blanks(rest), &mut string) {
        rest = after;
    }
    Some(string)
}

/// Appends the literal's value, and gives the text after it.
fn read_literal<'t>(text: &'t [u8], string: &mut Vec<u8>) -> Option<&'t [u8]> {
    if let Some(raw) = text.strip_prefix(b"R\"") {
        let (delimiter, body) = raw.split_once_str("(")?;
        let (value, rest) = body.split_once_str(&[b")", delimiter, b"\""].concat())?;
        string.extend(value);
        return Some(rest);
    }
    let mut rest = text.strip_prefix(b"\"")?;
    loop {
        let (byte, after) = match rest {
            [] => return None,
            [b'"', after @ ..] => return Some(after),
            [b'\\', escape @ ..] => unescape(escape)?,
            [byte, after @ ..] => (*byte, after),
        };
        string.push(byte);
        rest = after;
    }
}

/// The byte that the text after a backslash stands for, and the rest of that text.
fn unescape(text: &[u8]) -> Option<(u8, &[u8])> {
    let (digits, radix, most) = match text {
        [b'x', digits @ ..] => (digits, 16, 2),
        [b'0'..=b'7', ..] => (text, 8, 3),
        [b'n', rest @ ..] => return Some((b'\n', rest)),
        [b't', rest @ ..] => return Some((b'\t', rest)),
        [byte, rest @ ..] => return Some((*byte, rest)),
        [] => return None,
    };
    let is_digit = |byte: &&u8| char::from(**byte).is_digit(radix);
    let (number, rest) = digits.split_at(digits.iter().take(most).take_while(is_digit).count());
    Some((u8::from_str_radix(number.to_str().ok()?, radix).ok()?, rest))
}

/// A line marker counts as a blank.
fn skip_blanks(text: &[u8]) -> &[u8] {
    let mut rest = text.trim_ascii_start();
    while rest.starts_with(b"#") {
        let end = rest.find_byte(b'\n').unwrap_or(rest.len());
        rest = rest[end..].trim_ascii_start();
    }
    rest
}

fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|it| is_in_word(it)).count())
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_or_not_known() {
        for (text, names) in [
            (r#"asm("a: .incbin \"x.bin\", 4\n");"#, Some("x.bin")),
            (r#"asm(".INCBIN\t" "\"" "d/" "x" "\"");"#, Some("d/x")),
            (
                "__asm__ volatile (\".inc\"\n# 9 \"k\"\n\"bin \\\"x\\\"\");",
                Some("x"),
            ),
            (r#"__asm("\056\x69ncbin \"x\"");"#, Some("x")),
            (r#"asm(R"-(.incbin "raw")-");"#, Some("raw")),
            (
                r#"# 1 "asm/a.include" plasma(b); c.incbin = "d";"#,
                Some(""),
            ),
            (r#"asm(".include \"more.s\"");"#, None),
            (r#"asm((computed()));"#, None),
        ] {
            let found = files_read(text.as_bytes()).map(|it| it.concat());
            assert_eq!(found.as_deref(), names.map(str::as_bytes), "{text}");
        }
    }
}
