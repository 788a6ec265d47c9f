//! JSON, as all of our files and reports have it.

use std::fmt::Display;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize, Serializer};

use super::diagnostic::{Diagnostic, Result};
use super::machine::Machine;
use super::path::Path;

/// Indented, with a final newline.
pub fn render(value: &impl Serialize) -> Result<String> {
    match serde_json::to_string_pretty(value) {
        Ok(text) => Ok(text + "\n"),
        Err(error) => Err(Diagnostic::new(format!("cannot write JSON: {error}"))),
    }
}

pub fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

/// A path in JSON, with no byte lost.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl StoredPath {
    pub fn to_path(&self, machine: &dyn Machine) -> Path {
        match self {
            Self::Text(text) => machine.path(text),
            Self::Bytes(bytes) => machine.path(bytes),
        }
    }
}

impl From<&Path> for StoredPath {
    fn from(path: &Path) -> Self {
        match path.text().to_str() {
            Ok(text) => Self::Text(text.to_owned()),
            Err(_) => Self::Bytes(path.text().to_vec()),
        }
    }
}
