//! Questions that only another program can answer.
//!
//! This is apart from `Machine`, so that a signature shows whether a function can start a process.

use bstr::BString;

use super::path::Path;

/// What a program wrote, and whether it succeeded.
pub struct Answer {
    pub success: bool,
    pub stdout: BString,
    pub stderr: BString,
}

pub trait Probe {
    /// Runs a program that changes nothing. `None` if it cannot start or does not end.
    fn ask(&self, program: &Path, arguments: &[BString]) -> Option<Answer>;
}
