//! The files that the arguments name, or that are in the directories they name. Each comes once.
//!
//! Within a directory, a link to a file is followed. A link to a directory is not: it may lead to `/`.
#![allow(clippy::disallowed_methods)]

use std::collections::HashSet;
use std::{fs, io};

use super::progress::Progress;
use crate::base::path::Path;

pub struct Listed {
    pub path: Path,
    pub finding: Finding,
}

pub enum Finding {
    Argument,
    /// A file that was found under this argument.
    Under(Path),
    /// A link to a directory that is under no argument.
    LinkToOutside,
    Unreadable(io::Error),
}

pub fn list(arguments: &[Path], progress: &Progress) -> Vec<Listed> {
    let mut lister = Lister {
        progress,
        seen: HashSet::new(),
        links: Vec::new(),
        listed: Vec::new(),
    };
    for argument in arguments {
        lister.visit(argument, None);
    }
    for (link, root) in std::mem::take(&mut lister.links) {
        lister.visit_link(&link, root);
    }
    lister.listed
}

struct Lister<'a> {
    progress: &'a Progress,
    seen: HashSet<Identity>,
    /// With the argument that each is under. They come last, so that a file goes by its real name.
    links: Vec<(Path, Path)>,
    listed: Vec<Listed>,
}

impl Lister<'_> {
    fn visit(&mut self, path: &Path, root: Option<&Path>) {
        if let Err(error) = self.try_to_visit(path, root) {
            self.add(path, Finding::Unreadable(error));
        }
    }

    fn try_to_visit(&mut self, path: &Path, root: Option<&Path>) -> io::Result<()> {
        let metadata = fs::metadata(path.to_native())?;
        if !self.seen.insert(identity(path, &metadata)) {
            return Ok(());
        }
        match root {
            _ if metadata.is_dir() => self.enter(path, root.unwrap_or(path))?,
            None => self.add(path, Finding::Argument),
            Some(root) => self.add_file(path, &metadata, root.clone()),
        }
        Ok(())
    }

    fn enter(&mut self, dir: &Path, root: &Path) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(dir.to_native())? {
            let entry = entry?;
            entries.push((entry.path(), entry.file_type()?.is_symlink()));
        }
        entries.sort();
        for (path, is_link) in entries {
            let path = Path::from_native(path);
            if is_link {
                self.links.push((path, root.clone()));
            } else {
                self.visit(&path, Some(root));
            }
        }
        Ok(())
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
