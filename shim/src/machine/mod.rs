//! The core's only view of the machine: its files, its variables as typed settings, and where a value
//! came from. Nothing here changes it, or starts a process.

pub(crate) mod advice;
pub(crate) mod environment;
pub(crate) mod origin;
pub(crate) mod overlay;
pub(crate) mod pattern;
pub(crate) mod pinned;
pub(crate) mod probe;
pub(crate) mod real;
pub(crate) mod settings;
pub(crate) mod stored_path;
pub(crate) mod vars;

use std::io;
use std::time::SystemTime;

use bstr::BString;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::os::Os;
use crate::base::path::Path;
use environment::Environment;
use settings::Settings;

pub(crate) use origin::{Guess, Origin, Sourced};
pub(crate) use probe::Probe;

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Dir,
    File,
    /// A regular file that may be run.
    Program,
    /// A pipe, device or socket.
    Special,
}

/// Files and settings, read-only. The tests have one in memory, of either operating system.
pub(crate) trait Machine: Sync {
    fn os(&self) -> Os;
    fn settings(&self) -> &Settings;
    /// The raw variables, for a report that lists them. Decisions come from `settings`.
    fn environment(&self) -> &dyn Environment;
    /// The running program, with links resolved.
    fn own_path(&self) -> Option<Path>;
    fn current_dir(&self) -> Option<Path>;
    /// Follows links. `None` when nothing is there.
    fn kind(&self, path: &Path) -> Option<NodeKind>;
    /// Follows links.
    fn modified(&self, path: &Path) -> Option<SystemTime>;
    fn same_file(&self, first: &Path, second: &Path) -> bool;
    fn resolve(&self, path: &Path) -> Option<Path>;
    /// The names in a directory, in any order; none if it cannot be read.
    fn list(&self, dir: &Path) -> Vec<BString>;
    /// At most `limit` bytes. Waits for a pipe's writer.
    fn read_stream(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;
    /// The path at which a reader of binary files can open this one. `None` in memory.
    fn on_disk(&self, path: &Path) -> Option<Path>;
    /// Finds a program on `PATH` as a shell would, but never in the current directory.
    fn find_program(&self, name: &[u8]) -> Option<Path>;
}

impl dyn Machine + '_ {
    pub(crate) fn path(&self, text: impl AsRef<[u8]>) -> Path {
        Path::new(self.os(), text)
    }

    pub(crate) fn gfx_override(&self, node: Option<u32>) -> Option<[u32; 3]> {
        settings::gfx_override(self.os(), self.environment(), node)
    }

    pub(crate) fn variables_of_tools(&self) -> Vec<BString> {
        settings::for_compilers_tools(self.environment())
    }

    #[cfg_attr(windows, allow(dead_code))]
    pub(crate) fn lasting_variables(&self) -> Vec<BString> {
        settings::lasting(self.environment())
    }

    /// The directory of our four programs.
    pub(crate) fn own_dir(&self) -> Result<Path> {
        let dir = self.own_path().map(|program| program.parent());
        dir.ok_or_else(|| Diagnostic::new("cannot tell where hipshim is installed"))
    }

    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_some()
    }

    pub(crate) fn is_dir(&self, path: &Path) -> bool {
        self.kind(path) == Some(NodeKind::Dir)
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        matches!(self.kind(path), Some(NodeKind::File | NodeKind::Program))
    }

    pub(crate) fn is_program(&self, path: &Path) -> bool {
        self.kind(path) == Some(NodeKind::Program)
    }

    /// The start of a regular file. A pipe or device in its place is not opened.
    pub(crate) fn read_start(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        if !self.is_file(path) {
            return None;
        }
        self.read_stream(path, limit).ok()
    }

    pub(crate) fn sorted_list(&self, dir: &Path) -> Vec<BString> {
        let mut names = self.list(dir);
        names.sort();
        names
    }

    pub(crate) fn resolved_or_same(&self, path: &Path) -> Path {
        self.resolve(path).unwrap_or_else(|| path.clone())
    }

    pub(crate) fn absolute(&self, path: &Path) -> Path {
        match self.current_dir() {
            Some(current) => path.within(&current),
            None => path.clone(),
        }
    }
}
