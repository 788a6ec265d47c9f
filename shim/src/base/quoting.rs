//! The ways in which compilers split a file of arguments, and their inverses.

use bstr::{BString, ByteSlice};

/// The rules for quotes and backslashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Clang's default on every system. It cannot express an empty word.
    Gnu,
    /// The same, but an apostrophe quotes nothing.
    DoubleQuotes,
    Windows,
}

/// The words of a text, produced one at a time so that a caller can stop at a limit.
pub(crate) struct Words<'a> {
    rest: &'a [u8],
    dialect: Dialect,
    /// Whether a quote was still open at the end of the text.
    pub open_quote: bool,
}

impl Dialect {
    pub(crate) fn split(self, text: &[u8]) -> Words<'_> {
        Words {
            rest: text,
            dialect: self,
            open_quote: false,
        }
    }

    /// The words of a text. `None` when a quote is left open.
    pub(crate) fn split_whole(self, text: &[u8]) -> Option<Vec<BString>> {
        let mut words = self.split(text);
        let all: Vec<BString> = words.by_ref().collect();
        (!words.open_quote).then_some(all)
    }

    pub(crate) fn quote(self, word: &[u8]) -> BString {
        let is_plain = |byte: &u8| match byte {
            b'\\' => self == Self::Windows,
            b'@' => true,
            _ => needs_no_quotes(byte),
        };
        if !word.is_empty() && word.iter().all(is_plain) {
            return word.into();
        }

        let mut quoted = vec![b'"'];
        let mut backslashes = 0;
        for &byte in word {
            let escapes = match (self, byte) {
                (Self::Gnu | Self::DoubleQuotes, b'"' | b'\\') => 1,
                (Self::Windows, b'"') => backslashes + 1,
                _ => 0,
            };
            push_backslashes(&mut quoted, escapes);
            quoted.push(byte);
            backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        }
        if self == Self::Windows {
            push_backslashes(&mut quoted, backslashes);
        }
        quoted.push(b'"');
        quoted.into()
    }

    fn is_blank(self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t' | b'\r' | b'\n') || (self == Self::Windows && byte == 0)
    }
}

/// A word as a POSIX shell would need it typed.
pub(crate) fn quote_posix(word: &[u8]) -> BString {
    // shlex quotes `=` and `,`, which would clutter nearly every option.
    if word.starts_with(b"-") && word.iter().all(needs_no_quotes) {
        return word.into();
    }
    let quoter = shlex::bytes::Quoter::new().allow_nul(true);
    match quoter.quote(word) {
        Ok(quoted) => quoted.into_owned().into(),
        Err(_) => word.into(),
    }
}

fn needs_no_quotes(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_=+,./:".contains(byte)
}

fn push_backslashes(word: &mut Vec<u8>, count: usize) {
    word.resize(word.len() + count, b'\\');
}

impl Words<'_> {
    fn take_byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn gnu_word(&mut self) -> Vec<u8> {
        let mut word = Vec::new();
        let mut quote = None;
        while let Some(byte) = self.take_byte() {
            match byte {
                b'\\' => word.push(self.take_byte().unwrap_or(byte)),
                _ if quote == Some(byte) => quote = None,
                b'"' if quote.is_none() => quote = Some(byte),
                b'\'' if quote.is_none() && self.dialect == Dialect::Gnu => quote = Some(byte),
                _ if quote.is_none() && self.dialect.is_blank(byte) => break,
                _ => word.push(byte),
            }
        }
        self.open_quote = quote.is_some();
        word
    }

    fn windows_word(&mut self) -> Vec<u8> {
        let mut word = Vec::new();
        let mut quoted = false;
        while let Some(byte) = self.take_byte() {
            match byte {
                b'\\' => self.take_windows_backslashes(&mut word),
                b'"' if quoted && self.rest.starts_with(b"\"") => word.extend(self.take_byte()),
                b'"' => quoted = !quoted,
                _ if !quoted && self.dialect.is_blank(byte) => break,
                _ => word.push(byte),
            }
        }
        self.open_quote = quoted;
        word
    }

    /// Backslashes only escape when a quote follows them. The first has been taken.
    fn take_windows_backslashes(&mut self, word: &mut Vec<u8>) {
        let further = self.rest.iter().take_while(|&&next| next == b'\\').count();
        self.rest = &self.rest[further..];
        let count = 1 + further;
        if !self.rest.starts_with(b"\"") {
            return push_backslashes(word, count);
        }
        push_backslashes(word, count / 2);
        if count % 2 == 1 {
            word.extend(self.take_byte());
        }
    }
}

impl Iterator for Words<'_> {
    type Item = BString;

    fn next(&mut self) -> Option<BString> {
        loop {
            let start = self
                .rest
                .iter()
                .position(|&byte| !self.dialect.is_blank(byte))?;
            self.rest = &self.rest[start..];
            let mut word = match self.dialect {
                Dialect::Gnu | Dialect::DoubleQuotes => self.gnu_word(),
                Dialect::Windows => self.windows_word(),
            };
            if self.dialect == Dialect::Windows || !word.is_empty() {
                // Clang keeps words as C strings.
                word.truncate(word.find_byte(0).unwrap_or(word.len()));
                return Some(word.into());
            }
        }
    }
}
