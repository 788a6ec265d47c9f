//! Questions that only another program can answer, and files that have to be written first.
//!
//! This is apart from `Machine`, so that a signature shows whether a function can start a process
//! or write a file.

use bstr::{BString, ByteSlice};

use crate::base::diagnostic::Result;
use crate::base::path::Path;

/// What a program wrote, and whether it succeeded.
pub(crate) struct Answer {
    pub success: bool,
    pub stdout: BString,
    pub stderr: BString,
}

/// How the name of the directory for support files starts.
pub(crate) const SUPPORT_STORE: &str = "hipshim-support";
const DIGEST_DIGITS: usize = 16;

/// A file that ships inside our programs, and that the compiler has to read from disk.
pub(crate) struct SupportFile {
    /// Names the directory that holds this file and no other.
    pub purpose: &'static str,
    /// Relative to that directory.
    pub name: &'static str,
    pub text: &'static str,
}

/// Whether a path leads into the store, and there into a directory that ends in a digest.
pub(crate) fn is_support_file(path: &[u8]) -> bool {
    let ends_in_digest = |name: &[u8]| {
        let digest = name.rsplit_str("-").next().unwrap_or_default();
        digest.len() == DIGEST_DIGITS && digest.iter().all(u8::is_ascii_hexdigit)
    };
    let names = path.split(|byte| b"/\\".contains(byte));
    let mut inside = names.skip_while(|name| !name.starts_with_str(SUPPORT_STORE));
    inside.nth(1).is_some_and(ends_in_digest)
}

pub(crate) trait Probe {
    /// Runs a program that changes nothing. `None` if it cannot start or does not end.
    fn ask(&self, program: &Path, arguments: &[BString]) -> Option<Answer>;

    /// Writes the file unless it is there already, and gives its directory.
    fn provide(&self, file: &SupportFile) -> Result<Path>;

    /// On Windows, the file name of the program that has started this one. Linux shows that in `/proc`.
    fn parent_name(&self) -> Option<String> {
        None
    }
}
