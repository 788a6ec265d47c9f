//! Paths that follow the rules of an [`Os`], whichever one we run on.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use bstr::{BStr, BString, ByteSlice};
use serde::{Serialize, Serializer};
use typed_path::{PathType, TypedPath};

use super::os::Os;

/// A path as the user spelled it, less any trailing separator.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    text: BString,
    os: Os,
}

impl Path {
    pub(crate) fn new(os: Os, text: impl AsRef<[u8]>) -> Self {
        let mut text = os.unquote(text.as_ref());
        while let [rest @ .., before, last] = text {
            let drive_root = os.is_windows() && *before == b':';
            if !os.is_separator(*last) || drive_root {
                break;
            }
            text = &text[..=rest.len()];
        }
        Self {
            text: text.into(),
            os,
        }
    }

    pub(crate) fn from_native(path: impl AsRef<std::path::Path>) -> Self {
        Self::new(Os::NATIVE, path.as_ref().as_os_str().as_encoded_bytes())
    }

    pub(crate) fn to_native(&self) -> PathBuf {
        to_os_string(&self.text).into()
    }

    pub(crate) fn text(&self) -> &BStr {
        self.text.as_bstr()
    }

    fn typed(&self) -> TypedPath<'_> {
        let rules = if self.os.is_windows() {
            PathType::Windows
        } else {
            PathType::Unix
        };
        TypedPath::new(&self.text, rules)
    }

    /// Appends a path written with `/`.
    pub(crate) fn join(&self, relative: impl AsRef<[u8]>) -> Self {
        let separator = if self.os.is_windows() { b'\\' } else { b'/' };
        let names = relative.as_ref().split_str("/");
        let mut path = self.clone();
        for name in names.filter(|name| !name.is_empty()) {
            let last = path.text.last();
            if last.is_some_and(|&last| !self.os.is_separator(last)) {
                path.text.push(separator);
            }
            path.text.extend_from_slice(name);
        }
        path
    }

    /// The containing directory. A root is its own parent.
    pub(crate) fn parent(&self) -> Self {
        let typed = self.typed();
        match (typed.file_name(), typed.parent()) {
            (Some(_), Some(parent)) if parent.as_bytes().is_empty() => Self::new(self.os, "."),
            (Some(_), Some(parent)) => Self::new(self.os, parent.as_bytes()),
            (_, None) if typed.has_root() => self.clone(),
            _ => self.join(".."),
        }
    }

    /// The last component, with case folded where the system ignores it.
    pub(crate) fn name(&self) -> BString {
        self.os.fold(self.typed().file_name().unwrap_or_default())
    }

    pub(crate) fn is_absolute(&self) -> bool {
        self.typed().has_root()
    }

    /// This path joined to `base`, unless it is absolute.
    pub(crate) fn within(&self, base: &Self) -> Self {
        if self.is_absolute() {
            return self.clone();
        }
        let names = self.text.split(|&byte| self.os.is_separator(byte));
        let mut path = base.clone();
        for name in names.filter(|name| *name != b".") {
            path = path.join(name);
        }
        path
    }

    /// `/usr` and its like hold everything, so a file there says nothing about which install is meant.
    pub(crate) fn is_system_prefix(&self) -> bool {
        matches!(self.text.as_slice(), b"/" | b"/usr" | b"/usr/local")
    }

    /// The spelling with forward slashes, which CMake needs.
    pub(crate) fn with_slashes(&self) -> BString {
        match self.os {
            Os::Linux => self.text.clone(),
            Os::Windows => self.text.replace("\\", "/").into(),
        }
    }

    /// This path as one argument.
    pub(crate) fn to_word(&self) -> BString {
        self.text.clone()
    }

    /// `prefix` and this path as one argument.
    pub(crate) fn after(&self, prefix: &str) -> BString {
        [prefix.as_bytes(), &self.text].concat().into()
    }
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        let folded = |path: &Self| self.os.fold(&path.with_slashes());
        self.text == other.text || (self.os.is_windows() && folded(self) == folded(other))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(formatter)
    }
}

/// In JSON, bytes that are not UTF-8 appear as U+FFFD.
impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(unix)]
pub(crate) fn to_os_string(bytes: &[u8]) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec())
}

/// Only an unpaired surrogate is lost here, and clang refuses those.
#[cfg(windows)]
pub(crate) fn to_os_string(bytes: &[u8]) -> OsString {
    bytes.to_str_lossy().into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Os::{Linux, Windows};

    #[test]
    fn parents() {
        for (os, path, parent) in [
            (Linux, "/opt/tool//", "/opt"),
            (Linux, "/opt", "/"),
            (Linux, "/", "/"),
            (Linux, "tool", "."),
            (Linux, ".", "./.."),
            (Linux, "/opt/tool/..", "/opt/tool/../.."),
            (Windows, r"C:\Program Files\AMD\", r"C:\Program Files"),
            (Windows, r"C:\AMD", r"C:\"),
            (Windows, r"C:\", r"C:\"),
        ] {
            assert_eq!(Path::new(os, path).parent().to_string(), parent);
        }
    }

    #[test]
    fn only_windows_ignores_case_slashes_and_quotes() {
        assert_eq!(
            Path::new(Windows, r#""C:\Tool\""#).join("a/b"),
            Path::new(Windows, "c:/tool/A/B")
        );
        assert_ne!(Path::new(Linux, "/Tool"), Path::new(Linux, "/tool"));
    }
}
