//! The core's only view of the machine. Nothing here changes it.

#[cfg(test)]
pub mod fake;
pub mod real;

use std::io;

use bstr::BString;

use super::origin::{Origin, Sourced};
use super::os::Os;
use super::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Folder,
    File,
    /// A regular file that may be run.
    Program,
    /// A pipe, device or socket.
    Special,
}

/// What a program wrote, and whether it succeeded.
pub struct Answer {
    pub success: bool,
    pub stdout: BString,
    pub stderr: BString,
}

pub trait Machine {
    fn os(&self) -> Os;
    fn raw_variable(&self, name: &str) -> Option<BString>;
    fn variables(&self) -> Vec<(BString, BString)>;
    /// The running program, with links resolved.
    fn own_path(&self) -> Option<Path>;
    fn current_folder(&self) -> Option<Path>;
    /// Follows links. `None` when nothing is there.
    fn kind(&self, path: &Path) -> Option<Kind>;
    fn same_file(&self, first: &Path, second: &Path) -> bool;
    fn resolve(&self, path: &Path) -> Option<Path>;
    /// The names in a folder, in any order; none if it cannot be read.
    fn list(&self, folder: &Path) -> Vec<BString>;
    /// At most `limit` bytes. Waits for a pipe's writer.
    fn read_stream(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;
    /// Runs a program that only answers a question. `None` if it cannot start or does not end.
    fn ask(&self, program: &Path, arguments: &[BString]) -> Option<Answer>;
    /// Finds a program on `PATH` as the platform's shell would, but never in the current folder.
    fn find_program(&self, name: &[u8]) -> Option<Path>;
}

impl dyn Machine + '_ {
    pub fn path(&self, text: impl AsRef<[u8]>) -> Path {
        Path::new(self.os(), text)
    }

    pub fn variable(&self, name: &str) -> Option<BString> {
        self.raw_variable(name).filter(|value| !value.is_empty())
    }

    pub fn path_variable(&self, name: &'static str) -> Option<Sourced> {
        let path = self.path(self.raw_variable(name)?);
        (!path.text().is_empty()).then_some(Sourced {
            path,
            origin: Origin::Variable(name),
        })
    }

    pub fn path_list(&self, name: &str) -> Vec<Path> {
        let list = self.variable(name).unwrap_or_default();
        self.os()
            .split_list(&list)
            .map(|entry| self.path(entry))
            .collect()
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::Folder)
    }

    pub fn is_file(&self, path: &Path) -> bool {
        matches!(self.kind(path), Some(Kind::File | Kind::Program))
    }

    pub fn is_program(&self, path: &Path) -> bool {
        self.kind(path) == Some(Kind::Program)
    }

    /// The start of a regular file. A pipe or device in its place is not opened.
    pub fn read_start(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.is_file(path)
            .then(|| self.read_stream(path, limit).ok())?
    }

    pub fn absolute(&self, path: &Path) -> Path {
        self.current_folder()
            .map_or_else(|| path.clone(), |current| path.within(&current))
    }
}
