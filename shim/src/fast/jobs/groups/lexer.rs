//! Cuts the text of LLVM's IR into tokens, as far as is needed to find the names in it.

use std::ops::Range;

use bstr::ByteSlice;

/// A word, a string, a name with its sigil, or one other character.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a [u8],
    pub start: usize,
}

impl Token<'_> {
    pub(super) fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.start..self.end()
    }
}

/// Without spaces and comments.
pub(super) fn tokens(text: &[u8]) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        while rest.starts_with(b";") {
            rest = rest[rest.find_byte(b'\n')?..].trim_ascii_start();
        }
        let length = match rest {
            [] => return None,
            [b'@' | b'%' | b'$' | b'!' | b'#', name @ ..] => 1 + length_of_word(name),
            _ => length_of_word(rest).max(1),
        };
        let token = Token {
            text: &rest[..length],
            start: text.len() - rest.len(),
        };
        rest = &rest[length..];
        Some(token)
    })
}

/// A quote within a string is written as `\22`.
fn length_of_word(text: &[u8]) -> usize {
    if let Some(string) = text.strip_prefix(b"\"") {
        return string.find_byte(b'"').map_or(text.len(), |end| end + 2);
    }
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-$._".contains(byte);
    text.iter().take_while(is_in_word).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_strings_and_comments_are_no_tokens() {
        let text = b"call @\"a b\"(%x.1, c\"@y;\") #2, !d !{!7} ; @z\n@f$g ; end";
        let found = Vec::from_iter(tokens(text).map(|it| it.text.to_str().unwrap()));
        let expected = "call|@\"a b\"|(|%x.1|,|c|\"@y;\"|)|#2|,|!d|!|{|!7|}|@f$g";
        assert_eq!(found.join("|"), expected);
    }
}
