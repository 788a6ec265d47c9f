//! Puts the files that ship inside our programs on disk.
//!
//! The files are never removed, since compile databases name them. Each directory's name has a digest
//! of its file, so that several versions of hipshim can share a home directory.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path as NativePath, PathBuf};
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64;

use super::scratch;
use crate::base::{Diagnostic, Path, Result, atomic};
use crate::machine::probe::{SUPPORT_STORE, SupportFile};
use crate::machine::settings::Settings;

/// Every file gets this early modification time, so that rewriting it makes no object look stale.
const DATE: Duration = Duration::from_secs(1_000_000_000);

/// Gives the file's directory: among the user's caches, or else in the temporary directory.
pub(super) fn provide(settings: &Settings, file: &SupportFile) -> Result<Path> {
    let name = format!("{}-{:016x}", file.purpose, xxh3_64(file.text.as_bytes()));
    let in_caches = settings
        .user_caches
        .iter()
        .map(|it| it.to_native().join(SUPPORT_STORE));
    let mut failures = Vec::new();
    for store in in_caches.chain([temporary_store()]) {
        let directory = store.join(&name);
        match claim(&store).and_then(|()| ensure(&directory.join(file.name), file.text)) {
            Ok(()) => return Ok(Path::from_native(directory)),
            Err(error) => failures.push(format!("tried '{}': {error}", store.display())),
        }
    }
    let message = format!(
        "cannot write hipshim's {}, which this command needs",
        file.name
    );
    let fix = "set XDG_CACHE_HOME or TMPDIR to a directory that you can write in";
    Err(Diagnostic::new(message).notes(failures).fix(fix))
}

#[cfg(unix)]
fn temporary_store() -> PathBuf {
    let name = format!("{SUPPORT_STORE}-{}", crate::base::private::user_id());
    let parent = scratch::parent();
    std::path::absolute(&parent).unwrap_or(parent).join(name)
}

#[cfg(windows)]
fn temporary_store() -> PathBuf {
    scratch::parent().join(SUPPORT_STORE)
}

/// The store must be private, since anyone who can write in it could put code into the user's programs.
#[cfg(unix)]
fn claim(store: &NativePath) -> io::Result<()> {
    use std::os::unix::fs::DirBuilderExt;

    use crate::base::private::is_private;

    if is_private(store) {
        return Ok(());
    }
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(store)?;
    if !is_private(store) {
        return Err(io::Error::other("other users have access to it"));
    }
    Ok(())
}

/// On Windows, both possible stores are inside the user's profile, and so already private.
#[cfg(windows)]
fn claim(store: &NativePath) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(store)
}

fn ensure(path: &NativePath, text: &str) -> io::Result<()> {
    let is_there = || fs::read(path).is_ok_and(|found| found == text.as_bytes());
    if is_there() {
        return Ok(());
    }
    // Another compile may have been quicker, and on Windows its file cannot be replaced while in use.
    write(path, text).or_else(|error| if is_there() { Ok(()) } else { Err(error) })
}

fn write(path: &NativePath, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    atomic::replace(path, |file| {
        file.write_all(text.as_bytes())?;
        file.set_modified(SystemTime::UNIX_EPOCH + DATE)
    })
}
