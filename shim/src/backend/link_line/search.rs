//! Finds the file that a `-l` stands for.

use crate::base::{Path, text};
use crate::machine::Machine;

/// Where the compilers and linkers of Linux look by themselves.
const DEFAULT_DIRECTORIES: [&str; 7] = [
    "usr/lib/x86_64-linux-gnu",
    "usr/lib/aarch64-linux-gnu",
    "usr/lib64",
    "usr/lib",
    "usr/local/lib64",
    "usr/local/lib",
    "lib",
];

/// The directories that are searched, in their order.
pub(super) struct LibrarySearch<'a> {
    pub machine: &'a dyn Machine,
    pub directories: Vec<Path>,
}

pub(super) struct Library {
    /// What the linker takes.
    pub file: Path,
    /// If `file` is a shared library, the archive of the same name that the linker passes over.
    pub passed_over: Option<Path>,
}

pub(super) fn default_directories(machine: &dyn Machine, system_root: &Path) -> Vec<Path> {
    let mut directories = machine.settings().library_path.clone();
    if !machine.os().is_windows() {
        directories.extend(DEFAULT_DIRECTORIES.map(|it| system_root.join(it)));
    }
    directories
}

impl LibrarySearch<'_> {
    pub(super) fn library(&self, name: &[u8], is_static: bool) -> Option<Library> {
        let only = |(_, file)| Library {
            file,
            passed_over: None,
        };
        if let Some(file) = name.strip_prefix(b":") {
            return self.find(file).map(only);
        }
        if self.machine.os().is_windows() {
            return self.find(&text::joined(name, ".lib")).map(only);
        }
        let named =
            |extension: &str| self.find(&text::joined(text::joined("lib", name), extension));
        let shared = if is_static { None } else { named(".so") };
        match (shared, named(".a")) {
            (Some((rank, _)), Some(archive)) if archive.0 < rank => Some(only(archive)),
            (Some((_, file)), archive) => Some(Library {
                file,
                passed_over: archive.map(|(_, file)| file),
            }),
            (None, archive) => archive.map(only),
        }
    }

    /// The first such file, and the rank of its directory.
    pub(super) fn find(&self, name: &[u8]) -> Option<(usize, Path)> {
        let files = self
            .directories
            .iter()
            .map(|directory| directory.join(name));
        files
            .enumerate()
            .find(|(_, file)| self.machine.is_file(file))
    }
}
