//! Questions that only another program can answer, and files that have to be written first.
//!
//! This is apart from `Machine`, so that a signature shows whether a function can start a process
//! or write a file.

use bstr::BString;

use super::diagnostic::Result;
use super::path::Path;

/// What a program wrote, and whether it succeeded.
pub struct Answer {
    pub success: bool,
    pub stdout: BString,
    pub stderr: BString,
}

/// A file that ships inside our programs, and that the compiler has to read from disk.
pub struct SupportFile {
    /// Names the directory that holds this file and no other.
    pub purpose: &'static str,
    /// Relative to that directory.
    pub name: &'static str,
    pub text: &'static str,
}

pub trait Probe {
    /// Runs a program that changes nothing. `None` if it cannot start or does not end.
    fn ask(&self, program: &Path, arguments: &[BString]) -> Option<Answer>;

    /// Writes the file unless it is there already, and gives its directory.
    fn provide(&self, file: &SupportFile) -> Result<Path>;
}
