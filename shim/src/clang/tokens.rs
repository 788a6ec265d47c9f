//! Splits C++ into tokens, as far as is needed to tell names from literals and comments.

use bstr::ByteSlice;

use super::directives::is_in_identifier;

/// Each name, number and literal is one token, and so is each other character.
pub(crate) fn tokens(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        text = after_blanks(text);
        let length = match text {
            [] => return None,
            [quote @ (b'"' | b'\''), rest @ ..] => 1 + literal_length(*quote, rest),
            [b'0'..=b'9', ..] => length_while(text, |it| is_in_name(it) || b".'".contains(&it)),
            _ => length_while(text, is_in_name).max(1),
        };
        text.split_off(..length)
    })
}

pub(crate) fn is_name(token: &[u8]) -> bool {
    token
        .first()
        .is_some_and(|&it| is_in_name(it) && !it.is_ascii_digit())
}

fn is_in_name(byte: u8) -> bool {
    is_in_identifier(byte) || byte == b'$' || !byte.is_ascii()
}

fn length_while(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|byte| test(**byte)).count()
}

fn after_blanks(mut text: &[u8]) -> &[u8] {
    loop {
        let (comment, end) = match text.trim_ascii_start() {
            [b'/', b'/', comment @ ..] => (comment, "\n"),
            [b'/', b'*', comment @ ..] => (comment, "*/"),
            code => return code,
        };
        text = comment.split_once_str(end).map_or(&[], |(_, rest)| rest);
    }
}

/// The length of a literal's text and closing quote. An unterminated literal ends with its line.
fn literal_length(quote: u8, text: &[u8]) -> usize {
    let mut is_escaped = false;
    let is_end = |&byte: &u8| {
        let ends = !is_escaped && (byte == quote || byte == b'\n');
        is_escaped = !is_escaped && byte == b'\\';
        ends
    };
    text.iter().position(is_end).map_or(text.len(), |at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_and_comments_hide_what_they_hold() {
        let text = br#"a1[1'0.f] /* b */ "c\"[" '\\' // d"#;
        let expected = r#"a1 [ 1'0.f ] "c\"[" '\\'"#;
        assert_eq!(bstr::join(" ", tokens(text)).as_bstr(), expected);
    }
}
