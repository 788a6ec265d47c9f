//! Quotes a string literal for each output language.

use bstr::ByteSlice;

pub(super) fn sh(text: &[u8]) -> Vec<u8> {
    [b"'", text.replace("'", r"'\''").as_slice(), b"'"].concat()
}

pub(super) fn fish(text: &[u8]) -> Vec<u8> {
    with_backslashes(text, b'\'', b"")
}

pub(super) fn lua(text: &[u8]) -> Vec<u8> {
    with_backslashes(text, b'"', b"")
}

pub(super) fn tcl(text: &[u8]) -> Vec<u8> {
    with_backslashes(text, b'"', b"$[]{}")
}

pub(super) fn cmake(text: &[u8]) -> Vec<u8> {
    with_backslashes(text, b'"', b"$@")
}

/// ASCII only: Windows PowerShell reads scripts and pipes in a legacy code page, and takes curly
/// quotes for quotes.
pub(super) fn powershell(text: &[u8]) -> Vec<u8> {
    let mut body = String::new();
    for unit in text.to_str_lossy().encode_utf16() {
        match u8::try_from(unit) {
            Ok(b'\'') => body += "''",
            Ok(byte) if byte.is_ascii() => body.push(char::from(byte)),
            _ => body += &format!("' + [char]{unit} + '"),
        }
    }
    let expression = if text.is_ascii() {
        format!("'{body}'")
    } else {
        format!("('{body}')")
    };
    expression.into_bytes()
}

/// ASCII only: YAML takes some other characters for line ends, and forbids others.
pub(super) fn yaml(text: &[u8]) -> Vec<u8> {
    let mut escaped = String::new();
    for character in with_backslashes(text, b'"', b"").chars() {
        match character {
            ' '..='~' => escaped.push(character),
            _ => escaped += &format!("\\U{:08X}", u32::from(character)),
        }
    }
    escaped.into_bytes()
}

/// MSBuild's own escapes, inside XML's.
pub(super) fn msbuild(text: &[u8]) -> Vec<u8> {
    let mut escaped = String::new();
    for character in text.chars() {
        let code = u32::from(character);
        match character {
            '%' | '$' | '@' | ';' | '\'' | '*' | '?' => escaped += &format!("%{code:02X}"),
            '&' | '<' | '>' | '"' | '\u{80}'.. => escaped += &format!("&#{code};"),
            _ => escaped.push(character),
        }
    }
    escaped.into_bytes()
}

/// Quotes a text, with a backslash before the quote, a backslash and each special byte.
fn with_backslashes(text: &[u8], quote: u8, special: &[u8]) -> Vec<u8> {
    let mut quoted = vec![quote];
    for &byte in text {
        if byte == quote || byte == b'\\' || special.contains(&byte) {
            quoted.push(b'\\');
        }
        quoted.push(byte);
    }
    quoted.push(quote);
    quoted
}
