//! Each target's `-mlink-builtin-bitcode` files, for `explain`.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

/// The `device_libraries` of `explain`.
#[derive(Serialize)]
pub(crate) struct DeviceLibraries {
    /// Who chooses the libraries: `explicit` for hipshim, or `clang`.
    pub mode: &'static str,
    pub why: String,
    pub source: ListSource,
    /// By target.
    pub files: IndexMap<String, Vec<String>>,
}

/// Where the lists of files come from.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ListSource {
    Hipshim,
    Clang,
    /// Clang picks, but could not be asked.
    Predicted,
}

impl fmt::Display for DeviceLibraries {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mode, why) = (self.mode, &self.why);
        let caveat = match self.source {
            ListSource::Predicted => "; clang did not answer, so this is a prediction",
            ListSource::Hipshim | ListSource::Clang => "",
        };
        writeln!(out, "Device libraries (mode {mode}: {why}{caveat})")?;
        for (target, files) in &self.files {
            writeln!(out, "  {target}")?;
            for file in files {
                writeln!(out, "    -mlink-builtin-bitcode {file}")?;
            }
        }
        Ok(())
    }
}
