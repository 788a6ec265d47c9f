//! Keeps an overlay readable by the same users, whatever the umask of the user who refreshes it.

use std::fs::{self, Permissions};

use crate::base::{Diagnostic, Path};

/// Loosens the umask, so that everyone who can read `dir` can read the files that this process makes.
#[cfg(unix)]
pub(super) fn extend_from(dir: &Path) {
    use std::os::unix::fs::MetadataExt;

    const READ_BY_OTHERS: u32 = 0o055;
    if let Ok(metadata) = fs::metadata(dir.to_native()) {
        set_umask(umask() & !(metadata.mode() & READ_BY_OTHERS));
    }
}

/// A file that is replaced keeps its mode. `None` leaves it to the system.
#[cfg(unix)]
pub(super) fn permissions_for(file: &Path, is_program: bool) -> Option<Permissions> {
    use std::os::unix::fs::PermissionsExt;

    let old = fs::symlink_metadata(file.to_native()).ok();
    let kept = old.filter(|it| it.is_file()).map(|it| it.permissions());
    kept.or(is_program.then(|| Permissions::from_mode(0o777 & !umask())))
}

/// Warns of the first directory that only its owner can read.
pub(super) fn closed_to_others(dirs: &[&Path]) -> Option<Diagnostic> {
    let dir = dirs.iter().find(|dir| is_closed(dir))?;
    let warning = Diagnostic::new(format!("other users cannot read '{dir}'"));
    Some(warning.fix("open it with chmod -R go+rX, and the directories above it too"))
}

#[cfg(unix)]
fn is_closed(dir: &Path) -> bool {
    crate::base::private::is_private(&dir.to_native())
}

#[cfg(windows)]
fn is_closed(_: &Path) -> bool {
    false
}

#[cfg(unix)]
fn umask() -> u32 {
    let mask = set_umask(0o077);
    set_umask(mask);
    mask
}

/// Gives the mask that it replaces.
#[cfg(unix)]
fn set_umask(mask: u32) -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::umask(mask as libc::mode_t) as u32 }
}

/// On Windows a new file inherits its directory's permissions.
#[cfg(windows)]
pub(super) fn extend_from(_: &Path) {}

#[cfg(windows)]
pub(super) fn permissions_for(file: &Path, _: bool) -> Option<Permissions> {
    Some(fs::metadata(file.to_native()).ok()?.permissions())
}
