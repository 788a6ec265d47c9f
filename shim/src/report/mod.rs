//! Views of a detection and a plan, for people and for scripts.

pub mod explain;
mod libraries;
pub mod listing;
pub mod parts;

use bstr::BString;

use crate::args::quoting::{Dialect, quote_posix};
use crate::platform::Platform;

/// Raised when a field of any JSON output changes its meaning or goes away. New fields do not raise it.
pub const SCHEMA_VERSION: u32 = 1;

/// A command as it would be typed in the platform's shell.
pub fn shell_line(platform: Platform, words: &[BString]) -> BString {
    let quote = |word: &BString| {
        if platform.is_windows() {
            Dialect::Windows.quote(word)
        } else {
            quote_posix(word)
        }
    };
    bstr::join(" ", words.iter().map(quote)).into()
}
