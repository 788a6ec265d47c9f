//! The two kinds of file in which CMake keeps variables.

use std::collections::HashMap;

use bstr::{BStr, BString, ByteSlice};

use crate::base::{Os, Path, text};
use crate::machine::Machine;

/// The `build.ninja` of a large project has hundreds of megabytes.
const READ_LIMIT: usize = 1 << 30;

/// Values by name.
pub(super) struct Variables {
    os: Os,
    values: HashMap<BString, BString>,
}

impl Variables {
    /// From the `NAME:TYPE=value` lines of `CMakeCache.txt`.
    pub(super) fn of_cache(os: Os, content: &[u8]) -> Self {
        let values = content.lines().filter_map(cache_entry).collect();
        Self { os, values }
    }

    /// From the `set(NAME "value")` lines of a script that CMake generated.
    pub(super) fn of_script(os: Os, content: &[u8]) -> Self {
        let values = content.lines().filter_map(assignment).collect();
        Self { os, values }
    }

    /// `None` if the variable is missing, empty or `*-NOTFOUND`.
    pub(super) fn text(&self, name: &str) -> Option<&BStr> {
        let value = self.values.get(name.as_bytes())?;
        let is_unset = value.is_empty() || value.ends_with(b"-NOTFOUND");
        (!is_unset).then(|| value.as_bstr())
    }

    pub(super) fn path(&self, name: &str) -> Option<Path> {
        self.text(name).map(|text| Path::new(self.os, text))
    }

    pub(super) fn paths(&self, name: &str) -> Vec<Path> {
        let items = self.text(name).into_iter().flat_map(|it| it.split_str(";"));
        items.map(|item| Path::new(self.os, item)).collect()
    }

    /// A value that CMake pastes into a shell command.
    pub(super) fn words(&self, name: &str) -> Vec<BString> {
        let text = self.text(name).unwrap_or_default();
        self.os.split_shell_words(text).unwrap_or_default()
    }
}

/// The text of a regular file, less any byte-order mark.
pub(super) fn read_text(machine: &dyn Machine, file: &Path) -> Option<Vec<u8>> {
    let bytes = machine.read_start(file, READ_LIMIT)?;
    text::decode(&bytes).map(Vec::from)
}

fn cache_entry(line: &[u8]) -> Option<(BString, BString)> {
    // A comment may parse as an entry. That is harmless: no name that we look up starts with `//` or `#`.
    let (key, value) = line.trim_ascii().split_once_str("=")?;
    let name = key.split_str(":").next()?;
    // CMake quotes a value that ends in a blank.
    let value = match value {
        [b'\'', inner @ .., b'\''] => inner,
        _ => value,
    };
    Some((name.into(), value.into()))
}

fn assignment(line: &[u8]) -> Option<(BString, BString)> {
    let call = line.trim_ascii().strip_prefix(b"set(")?;
    let (name, value) = call.strip_suffix(b"\")")?.split_once_str(" \"")?;
    Some((name.into(), value.into()))
}
