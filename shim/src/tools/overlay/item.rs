//! One link or file of an overlay, on disk.

use std::{fs, io, path};

use xxhash_rust::xxh3::xxh3_128;

use super::access;
use crate::base::{Diagnostic, Path, Result, atomic};

/// What a place should hold.
pub(super) enum Item {
    Link(Path),
    Text(Vec<u8>),
    Program(Vec<u8>),
}

impl Item {
    /// `None` for a directory, or for nothing.
    pub(super) fn on_disk(path: &Path) -> Option<Self> {
        let native = path.to_native();
        match fs::read_link(&native) {
            Ok(target) => Some(Self::Link(Path::from_native(target))),
            Err(_) if native.is_file() => fs::read(native).ok().map(Self::Text),
            Err(_) => None,
        }
    }

    /// `link:<target>` or `file:<digest>`, as the manifest records it.
    pub(super) fn state(&self) -> String {
        match self {
            Self::Link(target) => format!("link:{target}"),
            Self::Text(content) | Self::Program(content) => {
                format!("file:{:032x}", xxh3_128(content))
            }
        }
    }

    pub(super) fn write_if_changed(&self, path: &Path) -> Result<()> {
        match Self::on_disk(path) {
            Some(found) if found.state() == self.state() => Ok(()),
            _ => self.write(path),
        }
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let written = self.put_at(path);
        written.map_err(|error| Diagnostic::cannot("write", path, error))
    }

    fn put_at(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::Link(target) => {
                fs::create_dir_all(path.parent().to_native())?;
                let _ = remove(path);
                symlink(&target.to_native(), &path.to_native())
            }
            Self::Text(content) | Self::Program(content) => {
                let permissions = access::permissions_for(path, matches!(self, Self::Program(_)));
                atomic::write(&path.to_native(), content, permissions)
            }
        }
    }
}

pub(super) fn remove(path: &Path) -> Result<()> {
    let native = path.to_native();
    let removed = match fs::remove_file(&native) {
        // Windows removes a link to a directory as a directory.
        Err(_) if native.is_symlink() => fs::remove_dir(&native),
        outcome => outcome,
    };
    removed.map_err(|error| Diagnostic::cannot("remove", path, error))
}

pub(super) fn check_links_work(dir: &Path) -> Result<()> {
    let trial = tempfile::tempdir_in(dir.to_native())
        .map_err(|error| Diagnostic::cannot("write in", dir, error))?;
    let link = trial.path().join("link");
    // Some systems report success and make nothing.
    let outcome = symlink(&dir.to_native(), &link).and_then(|()| fs::read_link(&link));
    let _ = remove(&Path::from_native(&link));
    let Err(error) = outcome else {
        return Ok(());
    };

    let note = "an overlay is made of links, so that it follows the install; \
                copies would go stale unnoticed";
    let remedy = if cfg!(windows) {
        "turn on Developer Mode in Windows' settings, or run as administrator"
    } else {
        "choose another file system"
    };
    let fix = format!("{remedy}; or pin the install without links, by hipshim env");
    let error = Diagnostic::cannot("make symbolic links in", dir, error);
    Err(error.note(note).fix(fix))
}

#[cfg(unix)]
fn symlink(target: &path::Path, link: &path::Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn symlink(target: &path::Path, link: &path::Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    // A relative target is relative to the link's directory.
    if link.with_file_name("").join(target).is_dir() {
        symlink_dir(target, link)
    } else {
        symlink_file(target, link)
    }
}
