//! What a compile asks of a backend.

use bstr::BString;

use super::install::HipInstall;
use super::invoked_as::InvokedAs;
use crate::base::{Path, Result};
use crate::clang::summary::Phase;
use crate::cmdline::{Arg, Name};
use crate::machine::{Probe, Sourced};
use crate::plan::Plan;

/// One command, with the install that was found for it.
pub(crate) trait Backend {
    fn platform(&self) -> &'static Platform;
    /// The command line, then the append variables that apply to it.
    fn args(&self) -> &[Arg];
    fn phase(&self) -> Phase;
    fn install(&self) -> &HipInstall;
    fn compiler(&self) -> Result<&Path>;

    /// Gathers the facts that cost a process or a long read, and applies the rules.
    fn plan(&self, probe: &dyn Probe) -> Result<Plan>;

    /// The answer to `--print-rocm-search-dirs`.
    fn search_dirs(&self) -> Vec<Sourced>;
    /// The answer to `--cxxflags`.
    fn compile_flags(&self, probe: &dyn Probe) -> Result<BString>;
    /// The answer to `--ldflags`.
    fn link_flags(&self, probe: &dyn Probe) -> Result<BString>;
    /// What `HIPCC_VERBOSE` shows after HIP's root and platform, in the order of AMD's hipcc.
    fn verbose_paths(&self) -> Vec<(&'static str, Result<Path>)>;
}

/// What holds for every command and install of one vendor.
pub(crate) struct Platform {
    /// As `HIP_PLATFORM` has it.
    pub name: &'static str,
    /// HIP's names for the compiler and the runtime.
    pub compiler: &'static str,
    pub runtime: &'static str,

    /// The text of `--help`: what comes before the list of our options, the list, and what comes after it.
    pub purpose: &'static str,
    pub options: fn(InvokedAs) -> String,
    pub after_options: &'static str,
    /// Options that the compiler must still answer after we have answered `--print-rocm-search-dirs`.
    pub compiler_questions: &'static [Name],
}
