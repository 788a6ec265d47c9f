//! Removes the files that a run must not find, or leave.
#![allow(clippy::disallowed_methods)]

use std::fs;

use crate::base::{Diagnostic, Path, Result};
use crate::machine::Machine;

/// Only regular files are removed, since an output may be `/dev/null`.
pub(super) fn remove(machine: &dyn Machine, files: &[Path]) -> Result<()> {
    for file in files.iter().filter(|it| machine.is_file(it)) {
        let removal = fs::remove_file(file.to_native());
        removal.map_err(|error| Diagnostic::cannot("remove", file, error))?;
    }
    Ok(())
}
