//! Views of a detection and a plan, for people and for scripts.

pub mod explain;
mod libraries;
pub mod parts;

use bstr::BString;

use crate::base::os::Os;
use crate::base::quoting::{Dialect, quote_posix};

/// Raised when a field of any JSON output changes its meaning or goes away. New fields do not raise it.
pub const SCHEMA_VERSION: u32 = 1;

/// A command as it would be typed in the platform's shell.
pub fn shell_line(os: Os, words: &[BString]) -> BString {
    let quote = |word: &BString| {
        if os.is_windows() {
            Dialect::Windows.quote(word)
        } else {
            quote_posix(word)
        }
    };
    bstr::join(" ", words.iter().map(quote)).into()
}
