//! Which libraries a program or library needs, HIP's runtime above all, and where the loader would find them.
//!
//! The loader's search is retraced from the files' headers. Nothing is run.

mod cache;
mod glibc;
mod need;
mod windows;

use super::formats::imports::Imports;
use crate::base::{Os, Path};
use crate::machine::Machine;
pub(crate) use need::{Dependencies, Need};

pub(super) fn search(machine: &dyn Machine, file: &Path, imports: &Imports) -> Dependencies {
    match imports.os {
        Os::Linux if !machine.os().is_windows() => glibc::search(machine, file, imports),
        Os::Linux => Dependencies {
            runtimes: Need::direct(imports).collect(),
            ..Dependencies::default()
        },
        Os::Windows => windows::search(machine, file, imports),
    }
}
