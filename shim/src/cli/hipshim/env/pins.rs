//! The paths that pin an install, whatever language they are written in.

use bstr::BString;

use crate::backend::amd::install::Install;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::{overlay, vars};
use crate::cli::hipshim::doctor::windows::resource_compiler;
use crate::cli::hipshim::files::own_folder;
use crate::hip::version::Version;

pub const CMAKE_PREFIX_PATH: &str = "CMAKE_PREFIX_PATH";

/// The root, to PyTorch and CuPy.
const ROCM_HOME: &str = "ROCM_HOME";

/// The folders that the pins are made from.
struct Folders {
    root: Path,
    hip: Path,
    runtime: Path,
    tools: Path,
    bitcode: Path,
    programs: Path,
    is_system_wide: bool,
}

/// Everything that a format may need. All paths are absolute.
pub struct Pins {
    pub os: Os,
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
    pub clang: Path,
    pub version: Option<Version>,
    pub resource_compiler: Option<Path>,
    programs: Path,
}

impl Pins {
    pub fn of(machine: &dyn Machine, install: &Install) -> Result<Self> {
        let hip = machine.absolute(&install.hip()?.root.path);
        let tools = machine.absolute(&install.clang()?.public_folder(machine));
        let bitcode = machine.absolute(&install.bitcode()?.folder.path);
        let root = machine.absolute(&install.root()?.path);
        let runtime = machine.absolute(&install.runtime(machine)?.folder.path);
        // Tools take the folder above the hipcc on PATH for the root.
        let is_overlay = machine.is_file(&root.join(overlay::MANIFEST));
        let programs = if is_overlay {
            root.join("bin")
        } else {
            own_folder(machine)?
        };
        let folders = Folders {
            root,
            hip,
            runtime,
            tools,
            bitcode,
            programs,
            is_system_wide: install.is_system_wide(),
        };
        Self::new(machine, install, folders)
    }

    /// The pins of an overlay that is about to be made from an install.
    pub fn of_overlay(machine: &dyn Machine, root: &Path, install: &Install) -> Result<Self> {
        let folders = Folders {
            root: root.clone(),
            hip: root.clone(),
            runtime: root.join("lib"),
            tools: root.join(overlay::COMPILER_FRONT),
            bitcode: root.join("amdgcn/bitcode"),
            programs: root.join("bin"),
            is_system_wide: false,
        };
        Self::new(machine, install, folders)
    }

    fn new(machine: &dyn Machine, install: &Install, folders: Folders) -> Result<Self> {
        let os = machine.os();
        let clang = install.clang()?;
        let Folders {
            root,
            hip,
            runtime,
            programs,
            ..
        } = folders;

        let mut prepended = Vec::new();
        // A system folder at the front of a list would hide what the user put there.
        if !folders.is_system_wide {
            prepended.push((CMAKE_PREFIX_PATH, hip.clone()));
            prepended.push(match os {
                Os::Linux => (vars::LD_LIBRARY_PATH, runtime.clone()),
                Os::Windows => (vars::PATH, hip.join("bin")),
            });
        }
        prepended.push((vars::PATH, programs.clone()));
        prepended.dedup();
        Ok(Self {
            os,
            variables: vec![
                (vars::ROCM_PATH, root.clone()),
                (vars::HIP_PATH, hip.clone()),
                (vars::HIP_LIB_PATH, runtime),
                (vars::HIP_CLANG_PATH, folders.tools),
                (vars::HIP_DEVICE_LIB_PATH, folders.bitcode),
            ],
            values: vec![(ROCM_HOME, root.to_word())],
            help: Vec::new(),
            has_our_hipcc: machine.same_file(&root.join("bin"), &programs),
            prepended,
            root,
            hip,
            clang: machine.absolute(&clang.program.path),
            version: install.version().cloned(),
            resource_compiler: match os {
                Os::Linux => None,
                Os::Windows => resource_compiler(machine, clang),
            },
            programs,
        })
    }

    /// One of our own programs.
    pub fn program(&self, name: &str) -> Path {
        self.programs.join(self.os.program(name))
    }
}
