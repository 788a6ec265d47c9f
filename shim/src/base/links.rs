//! Follows a path name by name, as the system would.
#![allow(clippy::disallowed_methods)]

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Like `canonicalize`, but a missing component counts as a directory. Returns early at the first
/// path for which `stops` is true.
pub(crate) fn follow(path: &Path, mut stops: impl FnMut(&Path) -> bool) -> io::Result<PathBuf> {
    let (mut reached, mut rest) = (PathBuf::new(), path.to_owned());
    let mut links = 0;
    while links <= MAX_LINKS {
        let mut components = rest.components();
        match components.next() {
            None => return Ok(reached),
            Some(Component::CurDir) => {}
            Some(Component::ParentDir) => drop(reached.pop()),
            Some(name) => reached.push(name),
        }
        rest = components.as_path().to_owned();
        if stops(&reached) {
            return Ok(reached);
        }
        if let Ok(target) = fs::read_link(&reached) {
            reached.pop();
            rest = target.join(rest);
            links += 1;
        }
    }
    Err(io::Error::other("its links form a loop"))
}
