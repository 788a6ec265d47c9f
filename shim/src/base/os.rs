//! The operating system as a value, so that one build can plan for both.

use bstr::{BStr, BString, ByteSlice};

use super::quoting::{Dialect, quote_posix};

/// Whose rules apply to paths, variables and shells. The GPU vendor is another matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Os {
    Linux,
    Windows,
}

impl Os {
    pub(crate) const NATIVE: Self = if cfg!(windows) {
        Self::Windows
    } else {
        Self::Linux
    };

    pub(crate) fn object_suffix(self) -> &'static str {
        if self.is_windows() { ".obj" } else { ".o" }
    }

    pub(crate) fn is_windows(self) -> bool {
        self == Self::Windows
    }

    pub(crate) fn list_separator(self) -> u8 {
        if self.is_windows() { b';' } else { b':' }
    }

    pub(crate) fn is_separator(self, byte: u8) -> bool {
        byte == b'/' || (self.is_windows() && byte == b'\\')
    }

    /// The file name of a program.
    pub(crate) fn program(self, stem: &str) -> String {
        if self.is_windows() {
            format!("{stem}.exe")
        } else {
            stem.to_owned()
        }
    }

    /// The name with its case folded on Windows, so that names can be compared as bytes.
    pub(crate) fn fold(self, name: &[u8]) -> BString {
        if self.is_windows() {
            name.to_str_lossy().to_lowercase().into()
        } else {
            name.into()
        }
    }

    /// The entries of a list such as `PATH`. An empty one would mean the current directory, so it is
    /// left out.
    pub(crate) fn split_list(self, list: &[u8]) -> impl Iterator<Item = &BStr> {
        list.split(move |&byte| byte == self.list_separator())
            .map(move |entry| self.unquote(entry).as_bstr())
            .filter(|entry| !entry.is_empty())
    }

    /// Windows keeps the quotes of `set X="C:\a b"` in the value. No Windows path can contain a
    /// quote, so removing them is safe.
    pub(super) fn unquote(self, text: &[u8]) -> &[u8] {
        match text {
            [b'"', inner @ .., b'"'] if self.is_windows() => inner,
            _ => text,
        }
    }

    /// A command as it would be typed in the user's shell.
    pub(crate) fn shell_line(self, words: &[BString]) -> BString {
        let quote = |word: &BString| match self {
            Self::Linux => quote_posix(word),
            Self::Windows => Dialect::Windows.quote(word),
        };
        bstr::join(" ", words.iter().map(quote)).into()
    }

    /// Splits a variable's or a compile database's text as a shell would. Nothing in it is expanded
    /// or run. `None` when a quote is left open.
    pub(crate) fn split_shell_words(self, text: &[u8]) -> Option<Vec<BString>> {
        if self.is_windows() {
            return Dialect::Windows.split_whole(text);
        }
        let words = shlex::bytes::split(&text.replace("\r\n", "\n"))?;
        Some(words.into_iter().map(BString::from).collect())
    }

    /// A command for the user's shell that sets a variable.
    pub(crate) fn set_command(self, name: &str, value: &[u8]) -> String {
        if self.is_windows() {
            format!("set \"{name}={}\"", value.as_bstr())
        } else {
            format!("export {name}={}", quote_posix(value))
        }
    }

    /// A command for the user's shell that removes a variable.
    pub(crate) fn unset_command(self, name: &str) -> String {
        if self.is_windows() {
            format!("set \"{name}=\"")
        } else {
            format!("unset {name}")
        }
    }
}
