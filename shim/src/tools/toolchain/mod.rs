//! What the tools ask of a backend. Each answer is plain data, so no tool names a vendor.

mod amd;
pub(super) mod conventions;
pub(crate) mod findings;
pub(crate) mod inventory;
pub(crate) mod libraries;
mod nvidia;
pub(crate) mod parts;
pub(super) mod record;
pub(crate) mod vendor;

use bstr::BString;
use indexmap::IndexMap;
use serde::Serialize;

use crate::backend::install::Request;
use crate::backend::interface::Backend;
use crate::base::{Path, Result};
use crate::clang::config::search::ConfigFile;
use crate::clang::program::Clang;
use crate::gpu::device::Device;
use crate::machine::Probe;
use crate::plan::Plan;
pub(crate) use conventions::Conventions;
use findings::Findings;
use libraries::DeviceLibraries;
use parts::Parts;
use record::{Change, Record};

/// A backend's command and install, as the tools see them.
pub(crate) trait Toolchain: Backend {
    fn conventions(&self) -> &'static Conventions;

    // For `explain` and `doctor`.
    fn parts(&self) -> Parts;
    fn compiler_settings(&self) -> CompilerSettings;
    /// `None` unless the plan makes the compiler link device libraries.
    fn device_libraries(&self, probe: &dyn Probe, plan: &Plan) -> Option<DeviceLibraries>;
    fn gpus(&self, probe: &dyn Probe) -> Result<Vec<Device>>;
    fn gpu_access(&self) -> GpuAccess;
    /// The faults that can be seen without compiling.
    fn check(&self, probe: &dyn Probe) -> Findings;
    /// The parts that have changed since a build was configured, the likeliest cause first. Fails
    /// if a part is missing.
    fn changes_since(&self, probe: &dyn Probe, record: &Record) -> Result<Vec<Change>>;

    // For `hipconfig`.
    fn compiler_dir(&self) -> Result<Path>;
    /// What a host compiler needs besides HIP's headers.
    fn further_headers(&self) -> Result<Option<Path>>;
    /// `None` where programs are linked with the runtime statically.
    fn runtime(&self) -> Result<Option<SharedRuntime>>;

    // For `env`, `overlay` and `setup`.
    fn pins(&self, overlay: Option<&PlannedOverlay>) -> Result<PartPins>;
    /// The compiler, if it is one that `hipcxx` can stand in for.
    fn clang(&self) -> Result<Option<&Clang>>;
    /// The full version of the GCC whose C++ library that clang takes.
    fn host_gcc(&self, probe: &dyn Probe) -> Option<String>;
    fn overlay_parts(&self) -> Result<OverlayParts>;
    /// The fewest parts that have to be named to find this install again.
    fn source(&self) -> Result<Request>;
    /// What `native` stands for. Fails if no GPU can be seen.
    fn native_targets(&self, probe: &dyn Probe) -> Result<Vec<String>>;
    /// Fails unless the install can build for every target in `names`.
    fn default_targets(
        &self,
        probe: &dyn Probe,
        names: &[String],
        overlay: &Path,
    ) -> Result<DefaultTargets>;

    // For `compdb` and the dependency scanner.
    fn clang_command(&self, probe: &dyn Probe) -> Result<ClangCommand>;
}

/// The config files and variables that the real compiler reads by itself.
#[derive(Default, Serialize)]
pub(crate) struct CompilerSettings {
    pub config_files: Vec<ConfigFile>,
    /// The value of `CCC_OVERRIDE_OPTIONS`.
    pub override_options: Option<String>,
    #[serde(rename = "nvcc_variables")]
    pub variables: IndexMap<&'static str, String>,
}

/// What a program needs in order to reach the GPUs, and the fix for each thing that may be missing.
pub(crate) struct GpuAccess {
    /// The runtime opens each to read and write.
    pub device_files: Vec<Path>,
    /// Variables that can hide a GPU from the runtime.
    pub hiding_variables: &'static [&'static str],
    /// The variable that makes a GPU pass for another model.
    pub disguising_variable: Option<&'static str>,
    pub to_provide: &'static str,
    pub to_permit: &'static str,
    /// The fix for a GPU that is accessible, and still does not work.
    pub to_update: &'static str,
}

/// The library that programs load.
pub(crate) struct SharedRuntime {
    pub dir: Path,
    /// The versioned file to link, if the library has no unversioned name.
    pub numbered_file: Option<Path>,
    /// Whether the loader finds it with no help.
    pub is_system_wide: bool,
}

/// An overlay that is about to be made. The pins name the overlay instead of its source install.
pub(crate) struct PlannedOverlay {
    pub dir: Path,
    /// The prefixes that it links in, besides the install's roots.
    pub prefixes: Vec<Path>,
    /// The library directories of those prefixes, which its `lib` links in.
    pub library_dirs: Vec<Path>,
}

/// The settings that choose an install's parts, besides its roots. All paths are absolute.
#[derive(Default)]
pub(crate) struct PartPins {
    pub variables: Vec<(&'static str, Path)>,
    /// Further variables, for shells and modules.
    pub values: Vec<(&'static str, BString)>,
    /// Entries for the front of search lists; a later one goes before an earlier one.
    pub prepended: Vec<(&'static str, Path)>,
    pub resource_compiler: Option<Path>,
}

/// What an overlay holds besides the install's prefixes and its runtime.
#[derive(Default)]
pub(crate) struct OverlayParts {
    /// Each place, and where it leads.
    pub links: Vec<(&'static str, Path)>,
    /// Links that are made only if no prefix supplies that place.
    pub fallback_links: Vec<(&'static str, Path)>,
    /// Each place, and the text of its file.
    pub texts: Vec<(String, String)>,
    /// How a module's help names the compiler.
    pub compiler_title: Option<String>,
}

/// How an overlay gives targets to the commands that name none.
pub(crate) struct DefaultTargets {
    /// The path of the target list in the overlay. The list applies even if the overlay is not activated.
    pub list: &'static str,
    /// Variables for the build systems that do not read the list.
    pub variables: Vec<(&'static str, BString)>,
}

/// A command as clang's tools can read it.
pub(crate) struct ClangCommand {
    pub program: Path,
    pub arguments: Vec<BString>,
    pub environment: Vec<(&'static str, BString)>,
    /// The inputs that have device code, and clang's name for their language.
    pub gpu_sources: Vec<Path>,
    pub gpu_language: &'static str,
}
