//! JSON, as all of our files and reports have it.

use std::fmt::Display;

use serde::{Serialize, Serializer};

use super::diagnostic::{Diagnostic, Result};

/// Indented, with a final newline.
pub(crate) fn render(value: &impl Serialize) -> Result<String> {
    match serde_json::to_string_pretty(value) {
        Ok(text) => Ok(text + "\n"),
        Err(error) => Err(Diagnostic::new(format!("cannot write JSON: {error}"))),
    }
}

pub(crate) fn as_text<S: Serializer>(
    value: &impl Display,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}
