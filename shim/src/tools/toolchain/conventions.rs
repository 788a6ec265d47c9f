//! How other programs know one vendor's toolchain.

use crate::base::Path;
use crate::machine::Machine;

type LogReader = fn(&dyn Machine, log: &[u8], source: &str) -> Option<Vec<Path>>;

pub(crate) struct Conventions {
    /// As `HIP_PLATFORM` has it.
    pub name: &'static str,
    /// What `hipconfig` calls the compiler's section, and the variable that names its place.
    pub config_section: &'static str,
    pub compiler_variable: &'static str,
    /// The macros that tell HIP's headers of the platform, each after a space.
    pub host_macros: &'static str,
    pub msbuild_property: &'static str,
    /// Whether CMake and Spack expect the compiler to be a clang within a ROCm root.
    pub has_rocm_compiler: bool,
    /// CMake code that turns `GPU_TARGETS` into options in `_hipshim_targets`. Set only for a
    /// platform on which HIP's CMake package ignores `GPU_TARGETS`.
    pub cmake_targets: Option<&'static str>,
    /// CMake's name for the compiler.
    pub cmake_id: &'static str,
    /// Finds the system include directories of a test compile in CMake's log, by the source's name, for a
    /// compiler whose directories CMake cannot detect. Returns `None` if this compiler is not in the log.
    pub include_dirs_in_log: LogReader,
}
