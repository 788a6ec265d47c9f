//! What a compile asks of a backend. [`super::toolchain`] has what the tools ask besides.

use bstr::BString;

use super::install::HipInstall;
use super::invoked_as::InvokedAs;
use super::plan::Plan;
use crate::base::{Path, Result};
use crate::clang::summary::Phase;
use crate::cmdline::{Arg, Name};
use crate::machine::{Machine, Probe, Sourced};

/// One command, with the install that was found for it.
pub trait Backend {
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

type LogReader = fn(&dyn Machine, log: &[u8], source: &str) -> Option<Vec<Path>>;

/// What holds for every command and install of one vendor.
pub struct Platform {
    /// As `HIP_PLATFORM` has it.
    pub name: &'static str,
    /// HIP's names for the compiler and the runtime.
    pub compiler: &'static str,
    pub runtime: &'static str,

    /// What the compilers' help says before, and as, the list of our options, and after it.
    pub purpose: &'static str,
    pub options: fn(InvokedAs) -> String,
    pub after_options: &'static str,
    /// With one of these, the compiler has something to add to the list of search directories.
    pub compiler_questions: &'static [Name],

    /// What `hipconfig` calls the compiler's section, and the variable that names its place.
    pub config_section: &'static str,
    pub compiler_variable: &'static str,
    /// The macros that tell HIP's headers of the platform, each after a space.
    pub host_macros: &'static str,
    pub msbuild_property: &'static str,
    /// Whether CMake and Spack expect the compiler to be a clang within a ROCm root.
    pub has_rocm_compiler: bool,
    /// Where HIP's CMake package ignores `GPU_TARGETS`: CMake code that makes options of it, in `_hipshim_targets`.
    pub cmake_targets: Option<&'static str>,
    /// CMake's name for the compiler.
    pub cmake_id: &'static str,
    /// Where CMake cannot tell the system include directories of a trial: finds them in its log, by the
    /// source's name. `None` if this compiler has not written there.
    pub include_dirs_in_log: LogReader,
}
