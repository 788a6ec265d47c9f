//! A path in JSON, with no byte lost.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::base::path::Path;
use crate::machine::Machine;

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum StoredPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl StoredPath {
    pub(crate) fn to_path(&self, machine: &dyn Machine) -> Path {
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
