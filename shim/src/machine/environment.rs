//! Variables as they are, before they are given a meaning.

use bstr::BString;

/// The variables of a process.
pub(crate) trait Environment {
    fn get(&self, name: &str) -> Option<BString>;
    fn all(&self) -> Vec<(BString, BString)>;
}
