//! Writes values so that they survive nvcc.
//!
//! nvcc splits most values at commas, and then pastes them into a shell's command. What it escapes
//! on the way differs from option to option. On Windows only the commas are guarded.

use bstr::{BString, ByteSlice};

use crate::base::quoting::quote_posix;
use crate::base::{Diagnostic, Os, Result, text};

/// `-Xcompiler=` with words for the host's compiler. Any byte can pass this way.
pub(super) fn for_host<Word: AsRef<[u8]>>(words: impl IntoIterator<Item = Word>) -> BString {
    // nvcc takes one level of backslashes away, and quotes nothing.
    let escape = |word: Word| with_backslashes(&quote_posix(word.as_ref()), br#"\,""#);
    let escaped: Vec<BString> = words.into_iter().map(escape).collect();
    text::joined("-Xcompiler=", bstr::join(",", escaped))
}

/// The value of a `-D`.
pub(super) fn definition(os: Os, value: &[u8]) -> BString {
    // nvcc puts it between double quotes, and escapes only those inside it.
    let for_shell = match os {
        Os::Linux => with_backslashes(value, br"\$`"),
        Os::Windows => value.into(),
    };
    let has_open_quote = value.find_iter("\"").count() % 2 == 1;
    if for_shell == value && !value.contains(&b',') && !has_open_quote {
        return for_shell;
    }
    match os {
        Os::Linux => with_backslashes(&for_shell, br#"\,""#),
        Os::Windows => with_backslashes(&for_shell, b","),
    }
}

/// `-Xlinker=` or `-Xnvlink=` with its words.
pub(super) fn list_option(os: Os, option: &str, words: &[impl AsRef<[u8]>]) -> Result<BString> {
    let escaped = words.iter().map(|word| for_linker(os, word.as_ref()));
    let escaped: Vec<BString> = escaped.collect::<Result<_>>()?;
    Ok(text::joined(option, bstr::join(",", escaped)))
}

fn for_linker(os: Os, word: &[u8]) -> Result<BString> {
    require_none_of(os, word, b"\"`\\\n")?;
    let is_plain = |byte: &u8| {
        byte.is_ascii_alphanumeric() || !byte.is_ascii() || br"-_=+./:@%$'\".contains(byte)
    };
    if word.iter().all(is_plain) {
        return Ok(word.into());
    }
    // nvcc puts a backslash before each apostrophe, and the shell removes it only outside quotes.
    // So only the pieces between apostrophes are quoted.
    let pieces: Vec<BString> = word.split_str("'").map(in_quotes).collect();
    Ok(bstr::join("'", pieces).into())
}

/// The value of `-I`, `-L`, `-isystem` or `-include`.
pub(super) fn listed_path(os: Os, path: &[u8]) -> Result<BString> {
    require_none_of(os, path, b"\"`")?;
    Ok(if path.contains(&b',') {
        in_quotes(path)
    } else {
        path.into()
    })
}

/// Refuses an input or output whose name nvcc's shell would change.
pub(super) fn check_file_name(os: Os, name: &[u8]) -> Result<()> {
    require_none_of(os, name, b"$`")
}

fn require_none_of(os: Os, word: &[u8], characters: &[u8]) -> Result<()> {
    let Some(position) = word.find_byteset(characters).filter(|_| os == Os::Linux) else {
        return Ok(());
    };
    let (word, character) = (word.as_bstr(), word[position] as char);
    let message = format!("nvcc cannot pass on '{word}', because of its {character:?}");
    Err(Diagnostic::new(message)
        .note("nvcc runs its tools through a shell, and does not guard that character there")
        .fix("use a name without it, such as a relative path or a link"))
}

fn in_quotes(text: &[u8]) -> BString {
    [b"\"", text, b"\""].concat().into()
}

fn with_backslashes(text: &[u8], special: &[u8]) -> BString {
    let mut escaped = BString::default();
    for byte in text {
        if special.contains(byte) {
            escaped.push(b'\\');
        }
        escaped.push(*byte);
    }
    escaped
}
