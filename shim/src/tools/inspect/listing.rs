//! The files that the arguments name, or that are in the directories they name. Each comes once.
//!
//! Within a directory, a link to a file is followed. A link to a directory is not: it may lead to `/`.
#![allow(clippy::disallowed_methods)]

use std::collections::HashSet;
use std::{fs, io};

use walkdir::WalkDir;

use super::progress::Progress;
use crate::base::Path;

pub(super) struct Listed {
    pub path: Path,
    pub finding: Finding,
}

pub(super) enum Finding {
    Argument,
    /// A file that was found under this argument.
    Under(Path),
    /// A link to a directory that is under no argument.
    LinkToOutside,
    Unreadable(io::Error),
}

pub(super) fn list(arguments: &[Path], progress: &Progress) -> Vec<Listed> {
    let mut lister = Lister {
        progress,
        seen: HashSet::new(),
        links: Vec::new(),
        listed: Vec::new(),
    };
    for argument in arguments {
        lister.visit(argument);
    }
    for (link, root) in std::mem::take(&mut lister.links) {
        lister.visit_link(&link, root);
    }
    lister.listed
}

struct Lister<'a> {
    progress: &'a Progress,
    seen: HashSet<Identity>,
    /// Symlinks, each with the argument that it is under. They are visited last, so that a file is
    /// listed by its real name.
    links: Vec<(Path, Path)>,
    listed: Vec<Listed>,
}

impl Lister<'_> {
    fn visit(&mut self, argument: &Path) {
        match fs::metadata(argument.to_native()) {
            Ok(metadata) if !self.seen.insert(identity(argument, &metadata)) => {}
            Ok(metadata) if metadata.is_dir() => self.walk(argument),
            Ok(_) => self.add(argument, Finding::Argument),
            Err(error) => self.add(argument, Finding::Unreadable(error)),
        }
    }

    fn walk(&mut self, root: &Path) {
        let tree = WalkDir::new(root.to_native()).min_depth(1);
        let mut entries = tree.sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let found = entry.and_then(|it| Ok((Path::from_native(it.path()), it.metadata()?)));
            match found {
                Ok((path, metadata)) if metadata.is_symlink() => {
                    self.links.push((path, root.clone()))
                }
                Ok((path, metadata)) if self.seen.insert(identity(&path, &metadata)) => {
                    self.add_file(&path, &metadata, root.clone());
                }
                Ok((_, metadata)) if metadata.is_dir() => entries.skip_current_dir(),
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().map_or(root.clone(), Path::from_native);
                    let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    self.add(&path, Finding::Unreadable(cause));
                }
            }
        }
    }

    fn visit_link(&mut self, link: &Path, root: Path) {
        match fs::metadata(link.to_native()) {
            Ok(metadata) if !self.seen.insert(identity(link, &metadata)) => {}
            Ok(metadata) if metadata.is_dir() => self.add(link, Finding::LinkToOutside),
            Ok(metadata) => self.add_file(link, &metadata, root),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                self.add(link, Finding::Unreadable(error));
            }
            // A link that leads nowhere, or back to itself, hides no file.
            Err(_) => {}
        }
    }

    fn add_file(&mut self, path: &Path, metadata: &fs::Metadata, root: Path) {
        if metadata.is_file() && metadata.len() > 0 {
            self.add(path, Finding::Under(root));
        }
    }

    fn add(&mut self, path: &Path, finding: Finding) {
        let path = path.clone();
        self.listed.push(Listed { path, finding });
        self.progress.found_one();
    }
}

#[cfg(unix)]
type Identity = (u64, u64);

#[cfg(unix)]
fn identity(_: &Path, metadata: &fs::Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino())
}

#[cfg(windows)]
type Identity = std::path::PathBuf;

#[cfg(windows)]
fn identity(path: &Path, _: &fs::Metadata) -> Identity {
    fs::canonicalize(path.to_native()).unwrap_or_else(|_| path.to_native())
}
