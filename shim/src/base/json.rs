//! JSON, as all of our files and reports have it.

use serde::Serialize;

use super::diagnostic::{Diagnostic, Result};

/// Indented, with a final newline.
pub fn render(value: &impl Serialize) -> Result<String> {
    match serde_json::to_string_pretty(value) {
        Ok(text) => Ok(text + "\n"),
        Err(error) => Err(Diagnostic::new(format!("cannot write JSON: {error}"))),
    }
}
