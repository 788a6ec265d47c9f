//! Notices parts that visibly come from different releases.

use super::Install;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::Origin;
use crate::base::path::Path;
use crate::base::vars;
use crate::clang::program::Clang;
use crate::hip::candidates;
use crate::hip::root as hip;
use crate::hip::root::{Hip, MAIN_HEADER};
use crate::hip::version::Version;

/// The release that a compiler was shipped in. A distribution's own clang belongs to none.
pub fn release_of_clang(machine: &dyn Machine, clang: &Clang) -> Option<Version> {
    clang
        .roots()
        .iter()
        .find_map(|root| release_of_root(machine, root))
}

/// The release of the nearest private install above a folder.
pub fn release_around(machine: &dyn Machine, folder: &Path) -> Option<Version> {
    // The deepest known place is lib/llvm/lib/clang/N/lib/amdgcn/bitcode.
    let roots = std::iter::successors(Some(folder.parent()), |path| Some(path.parent())).take(8);
    roots
        .take_while(|root| !root.is_system_prefix())
        .find_map(|root| release_of_root(machine, &root))
}

fn release_of_root(machine: &dyn Machine, root: &Path) -> Option<Version> {
    hip::own_version(machine, root)
        .or_else(|| Version::parse_dotted(&candidates::spack_version(root, "llvm-amdgpu")?))
}

pub fn is_enabled(machine: &dyn Machine) -> Result<bool> {
    match machine.variable(vars::HIPSHIM_MISMATCH) {
        None => Ok(true),
        Some(value) if value == "warn" || value == "ignore" => Ok(value == "warn"),
        Some(value) => Err(Diagnostic::new(format!(
            "HIPSHIM_MISMATCH is '{value}'; it must be 'warn' or 'ignore'"
        ))),
    }
}

/// One warning for all the parts that disagree with the headers. `rival` is an include folder whose
/// HIP clang will find first, whatever we add.
pub fn check(machine: &dyn Machine, install: &Install, rival: Option<&Path>) -> Option<Diagnostic> {
    let hip = install.hip.as_ref().ok()?;
    let mut odd_parts: Vec<String> = Vec::new();
    if let Some(folder) = rival {
        odd_parts.push(format!(
            "clang will take {MAIN_HEADER} from '{folder}' instead"
        ));
    }
    if let Some(version) = &hip.version {
        odd_parts.extend(other_releases(machine, install, hip, version));
    }
    if odd_parts.is_empty() {
        return None;
    }
    let version = hip
        .version
        .as_ref()
        .map_or(String::new(), |version| format!(" {version}"));
    let remedy = match hip.root.origin.is_guess() {
        true => "name one install with ROCM_PATH".to_owned(),
        false => format!(
            "make the settings name one install (or {})",
            crate::base::advice::withdraw(machine.os(), &hip.root.origin)
        ),
    };
    Some(
        Diagnostic::new("this build mixes parts of different ROCm installs")
            .note(format!("HIP{version} is {}", hip.root))
            .notes(odd_parts)
            .fix(format!("{remedy}; HIPSHIM_MISMATCH=ignore accepts the mix")),
    )
}

fn other_releases(
    machine: &dyn Machine,
    install: &Install,
    hip: &Hip,
    version: &Version,
) -> Vec<String> {
    let differs = |other: &Version| other.release() != version.release();
    let is_elsewhere =
        |origin: &Origin| !matches!(origin, Origin::Inside(root) if root.path == hip.root.path);
    let mut notes = Vec::new();
    // Only the major version: the library's name holds no more, and minor releases are compatible.
    if let Ok(runtime) = install.runtime(machine)
        && let Some(major) = runtime
            .major(machine)
            .filter(|&major| major != version.major)
    {
        notes.push(format!(
            "the runtime is from HIP {major}: {}",
            runtime.folder
        ));
    }
    if let Ok(clang) = &install.clang
        && is_elsewhere(&clang.program.origin)
        && let Some(other) = release_of_clang(machine, clang).filter(differs)
    {
        notes.push(format!(
            "the compiler is from HIP {other}: {}",
            clang.program
        ));
    }
    if let Ok(bitcode) = &install.bitcode
        && is_elsewhere(&bitcode.folder.origin)
    {
        let release = match bitcode.folder.container() {
            Some(root) => release_of_root(machine, &root.path),
            None => release_around(machine, &bitcode.folder.path),
        };
        let note = |other: Version| {
            format!(
                "the device libraries are from HIP {other}: {}",
                bitcode.folder
            )
        };
        notes.extend(release.filter(differs).map(note));
    }
    notes
}
