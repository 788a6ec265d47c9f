//! Which HIP runtime a program or library needs, and where the loader would find it.
//!
//! The loader's search is retraced from the files' headers. Nothing is run.

mod cache;
mod glibc;
mod need;
mod windows;

use crate::base::{Machine, Os, Path};
use crate::fatbin::imports::Imports;
pub use need::Need;

pub fn runtimes(machine: &dyn Machine, file: &Path, imports: &Imports) -> Vec<Need> {
    match imports.os {
        Os::Linux if !machine.os().is_windows() => glibc::runtimes(machine, file, imports),
        Os::Linux => Need::direct(imports).collect(),
        Os::Windows => windows::runtimes(machine, file, imports),
    }
}
