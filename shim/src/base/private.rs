//! Whose a directory is.
#![allow(clippy::disallowed_methods)]

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// What we keep there is compiled into programs, so nobody else may have access.
pub fn is_private(folder: &Path) -> bool {
    let Ok(folder) = fs::symlink_metadata(folder) else {
        return false;
    };
    folder.is_dir() && folder.uid() == user_id() && folder.mode() & 0o077 == 0
}

pub fn user_id() -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::geteuid() }
}
