//! Raw environment variables, before `Settings` interprets them.

use bstr::BString;

/// The variables of a process.
pub(crate) trait Environment {
    fn get(&self, name: &str) -> Option<BString>;
    fn all(&self) -> Vec<(BString, BString)>;
}
