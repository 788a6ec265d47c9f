//! Whose a directory is.
#![allow(clippy::disallowed_methods)]

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// What we keep there is compiled into programs, so nobody else may have access.
pub fn is_private(dir: &Path) -> bool {
    let Ok(dir) = fs::symlink_metadata(dir) else {
        return false;
    };
    dir.is_dir() && dir.uid() == user_id() && dir.mode() & 0o077 == 0
}

pub fn user_id() -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::geteuid() }
}
