//! Each target's `-mlink-builtin-bitcode` files, for `explain`.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

/// The `device_libraries` of `explain`.
#[derive(Serialize)]
pub struct DeviceLibraries {
    pub mode: PickedBy,
    pub why: String,
    pub source: ListSource,
    /// By target.
    pub files: IndexMap<String, Vec<String>>,
}

/// Who chooses them.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PickedBy {
    Explicit,
    Clang,
}

/// Who vouches for the lists.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ListSource {
    Hipshim,
    Clang,
    /// Clang picks, but could not be asked.
    Predicted,
}

impl fmt::Display for DeviceLibraries {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = match self.mode {
            PickedBy::Explicit => "explicit",
            PickedBy::Clang => "clang",
        };
        let caveat = match self.source {
            ListSource::Predicted => "; clang did not answer, so this is a prediction",
            ListSource::Hipshim | ListSource::Clang => "",
        };
        writeln!(out, "Device libraries (mode {mode}: {}{caveat})", self.why)?;
        for (target, files) in &self.files {
            writeln!(out, "  {target}")?;
            for file in files {
                writeln!(out, "    -mlink-builtin-bitcode {file}")?;
            }
        }
        Ok(())
    }
}
