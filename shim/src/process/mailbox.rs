//! The files through which our own processes hand each other values.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::atomic;

pub(crate) fn read<T: DeserializeOwned>(file: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&std::fs::read(file)?)?)
}

/// Writes atomically, so that no reader sees half a value.
pub(crate) fn write(file: &Path, value: &impl Serialize) -> io::Result<()> {
    let text = serde_json::to_vec(value)?;
    atomic::replace(file, |file| file.write_all(&text))
}
