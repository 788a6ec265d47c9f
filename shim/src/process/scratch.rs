//! Temporary files and directories, which are removed when they are dropped.

use std::io;
use std::path::PathBuf;

use tempfile::{Builder, NamedTempFile, TempDir};

const PREFIX: &str = "hipshim-";

pub(super) fn file(suffix: &str) -> io::Result<NamedTempFile> {
    Builder::new()
        .prefix(PREFIX)
        .suffix(suffix)
        .tempfile_in(parent())
}

pub(crate) fn dir() -> io::Result<TempDir> {
    Builder::new().prefix(PREFIX).tempdir_in(parent())
}

/// An empty `TMPDIR` must not mean the current directory.
pub(crate) fn parent() -> PathBuf {
    let dir = std::env::temp_dir();
    if dir.as_os_str().is_empty() {
        "/tmp".into()
    } else {
        dir
    }
}
