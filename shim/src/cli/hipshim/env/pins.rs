//! The paths that pin an install, whatever language they are written in.

use crate::backend::amd::install::Install;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::vars;
use crate::cli::hipshim::doctor::windows::resource_compiler;
use crate::cli::hipshim::files::own_folder;
use crate::hip::version::Version;

pub const CMAKE_PREFIX_PATH: &str = "CMAKE_PREFIX_PATH";

/// Everything that a format may need. All paths are absolute.
pub struct Pins {
    pub os: Os,
    /// The variables that choose each part.
    pub variables: Vec<(&'static str, Path)>,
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
        let os = machine.os();
        let hip = machine.absolute(&install.hip()?.root.path);
        let clang = install.clang()?;
        let bitcode = machine.absolute(&install.bitcode()?.folder.path);
        let root = machine.absolute(&install.root()?.path);
        let runtime = machine.absolute(&install.runtime(machine)?.folder.path);
        let tools = machine.absolute(&clang.tool_folder(machine));
        let programs = own_folder(machine)?;

        let mut prepended = Vec::new();
        // A system folder at the front of a list would hide what the user put there.
        if !install.is_system_wide() {
            prepended.push((CMAKE_PREFIX_PATH, hip.clone()));
            prepended.push(match os {
                Os::Linux => (vars::LD_LIBRARY_PATH, runtime.clone()),
                Os::Windows => (vars::PATH, hip.join("bin")),
            });
        }
        prepended.push((vars::PATH, programs.clone()));
        Ok(Self {
            os,
            variables: vec![
                (vars::ROCM_PATH, root.clone()),
                (vars::HIP_PATH, hip.clone()),
                (vars::HIP_LIB_PATH, runtime),
                (vars::HIP_CLANG_PATH, tools),
                (vars::HIP_DEVICE_LIB_PATH, bitcode),
            ],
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
