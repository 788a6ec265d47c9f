//! Directories that are private to one user, and shared directories that hold a private one for each user.
#![allow(clippy::disallowed_methods)]

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

/// The sticky bit: only an entry's owner may remove or rename it.
const STICKY: u32 = 0o1000;
const WRITE_BY_OTHERS: u32 = 0o022;

/// What we keep there is compiled into programs, so nobody else may have access.
pub(crate) fn is_private(dir: &Path) -> bool {
    let Ok(dir) = fs::symlink_metadata(dir) else {
        return false;
    };
    dir.is_dir() && dir.uid() == user_id() && dir.mode() & 0o077 == 0
}

/// Makes a directory that only this user can access. Its ancestors may be shared by a team, so each
/// missing ancestor gets the permissions of its parent.
pub(crate) fn make(dir: &Path) -> io::Result<()> {
    let dir = std::path::absolute(dir)?;
    let outer: Vec<&Path> = dir
        .ancestors()
        .skip(1)
        .take_while(|it| !it.exists())
        .collect();
    for missing in outer.into_iter().rev() {
        make_with_mode(missing, fs::metadata(missing.with_file_name(""))?.mode())?;
    }
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// Makes a directory in which every user can have a private one, as in `/tmp`.
pub(crate) fn make_shared(dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir.with_file_name(""))?;
    make_with_mode(dir, 0o777)
}

pub(crate) fn is_shared(dir: &Path) -> bool {
    fs::metadata(dir).is_ok_and(|it| it.mode() & WRITE_BY_OTHERS != 0)
}

/// An existing directory keeps its mode.
fn make_with_mode(dir: &Path, mode: u32) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).create(dir) {
        Err(_) if dir.is_dir() => return Ok(()),
        made => made?,
    }
    let sticky = if mode & WRITE_BY_OTHERS == 0 {
        0
    } else {
        STICKY
    };
    fs::set_permissions(dir, Permissions::from_mode(mode | sticky | 0o700))
}

pub(crate) fn user_id() -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::geteuid() }
}
