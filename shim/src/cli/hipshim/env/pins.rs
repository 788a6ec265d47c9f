//! The paths that pin an install, whatever language they are written in.

use bstr::BString;

use crate::backend::amd::install::Install;
use crate::backend::nvidia;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::{overlay, vars};
use crate::cli::hipshim::doctor::windows::resource_compiler;
use crate::cli::stages::AnyInstall;
use crate::hip::version::Version;
use crate::plan::vendor::Vendor;

pub const CMAKE_PREFIX_PATH: &str = "CMAKE_PREFIX_PATH";

/// The root, to PyTorch and CuPy.
const ROCM_HOME: &str = "ROCM_HOME";

/// The directories of an install for AMD.
struct AmdDirs {
    runtime: Path,
    tools: Path,
    bitcode: Path,
    is_system_wide: bool,
}

/// Everything that a format may need. All paths are absolute.
pub struct Pins {
    pub os: Os,
    pub vendor: Vendor,
    /// The variables that choose each part.
    pub variables: Vec<(&'static str, Path)>,
    /// Further variables, for shells and modules.
    pub values: Vec<(&'static str, BString)>,
    /// What a module says about itself.
    pub help: Vec<String>,
    /// Whether the root's own `bin/hipcc` is ours.
    pub has_our_hipcc: bool,
    /// Entries for the front of search lists; a later one goes before an earlier one.
    pub prepended: Vec<(&'static str, Path)>,
    pub root: Path,
    pub hip: Path,
    /// The real one: clang or nvcc.
    pub compiler: Path,
    pub version: Option<Version>,
    pub resource_compiler: Option<Path>,
    programs: Path,
}

impl Pins {
    pub fn of(machine: &dyn Machine, install: &AnyInstall) -> Result<Self> {
        let hip = machine.absolute(&install.hip()?.root.path);
        let root = machine.absolute(&install.root()?.path);
        // Tools take the directory above the hipcc on PATH for the root.
        let is_overlay = machine.is_file(&root.join(overlay::MANIFEST));
        let programs = if is_overlay {
            root.join("bin")
        } else {
            machine.own_dir()?
        };
        let pins = Self::of_hip(machine, install, root, hip, programs)?;
        match install {
            AnyInstall::Amd(install) => {
                let dirs = AmdDirs {
                    tools: machine.absolute(&install.clang()?.public_dir(machine)),
                    bitcode: machine.absolute(&install.bitcode()?.dir.path),
                    runtime: machine.absolute(&install.runtime(machine)?.dir.path),
                    is_system_wide: install.is_system_wide(),
                };
                pins.for_amd(machine, install, dirs)
            }
            AnyInstall::Nvidia(install) => pins.for_nvidia(machine, install),
        }
    }

    /// The pins of an overlay that is about to be made from an install.
    pub fn of_overlay(machine: &dyn Machine, root: &Path, install: &AnyInstall) -> Result<Self> {
        let pins = Self::of_hip(
            machine,
            install,
            root.clone(),
            root.clone(),
            root.join("bin"),
        )?;
        match install {
            AnyInstall::Amd(install) => {
                let dirs = AmdDirs {
                    runtime: root.join("lib"),
                    tools: root.join(overlay::COMPILER_FRONT),
                    bitcode: root.join("amdgcn/bitcode"),
                    is_system_wide: false,
                };
                pins.for_amd(machine, install, dirs)
            }
            AnyInstall::Nvidia(install) => pins.for_nvidia(machine, install),
        }
    }

    /// What both vendors have.
    fn of_hip(
        machine: &dyn Machine,
        install: &AnyInstall,
        root: Path,
        hip: Path,
        programs: Path,
    ) -> Result<Self> {
        Ok(Self {
            os: machine.os(),
            vendor: install.vendor(),
            variables: vec![
                (vars::ROCM_PATH, root.clone()),
                (vars::HIP_PATH, hip.clone()),
            ],
            values: Vec::new(),
            help: Vec::new(),
            has_our_hipcc: machine.same_file(&root.join("bin"), &programs),
            prepended: Vec::new(),
            root,
            hip,
            compiler: machine.absolute(install.compiler()?),
            version: install.version().cloned(),
            resource_compiler: None,
            programs,
        })
    }

    fn for_amd(mut self, machine: &dyn Machine, install: &Install, dirs: AmdDirs) -> Result<Self> {
        // A system directory at the front of a list would hide what the user put there.
        if !dirs.is_system_wide {
            self.prepended.push((CMAKE_PREFIX_PATH, self.hip.clone()));
            self.prepended.push(match self.os {
                Os::Linux => (vars::LD_LIBRARY_PATH, dirs.runtime.clone()),
                Os::Windows => (vars::PATH, self.hip.join("bin")),
            });
        }
        self.prepended.push((vars::PATH, self.programs.clone()));
        self.prepended.dedup();
        self.variables.extend([
            (vars::HIP_LIB_PATH, dirs.runtime),
            (vars::HIP_CLANG_PATH, dirs.tools),
            (vars::HIP_DEVICE_LIB_PATH, dirs.bitcode),
        ]);
        self.values.push((ROCM_HOME, self.root.to_word()));
        if self.os.is_windows() {
            self.resource_compiler = resource_compiler(machine, install.clang()?);
        }
        Ok(self)
    }

    fn for_nvidia(
        mut self,
        machine: &dyn Machine,
        install: &nvidia::install::Install,
    ) -> Result<Self> {
        nvidia::headers::require_nvidia_part(machine, install)?;
        let cuda = machine.absolute(&install.cuda()?.root.path);
        if !self.hip.is_system_prefix() {
            self.prepended.push((CMAKE_PREFIX_PATH, self.hip.clone()));
        }
        // CMake's HIP language takes its nvcc from there.
        if !cuda.is_system_prefix() {
            self.prepended.push((vars::PATH, cuda.join("bin")));
        }
        self.prepended.push((vars::PATH, self.programs.clone()));
        self.variables.push((vars::CUDA_PATH, cuda));
        Ok(self)
    }

    /// The variables that a build has to be given.
    pub fn variable_names(&self) -> impl Iterator<Item = &'static str> {
        let names = self.variables.iter().map(|(name, _)| *name);
        [vars::HIP_PLATFORM].into_iter().chain(names)
    }

    /// One of our own programs.
    pub fn program(&self, name: &str) -> Path {
        self.programs.join(self.os.program(name))
    }
}
