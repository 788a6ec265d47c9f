//! What it takes to pin an install, or to make an overlay of it.

use super::windows::resource_compiler;
use crate::backend::amd::install::{Install, release};
use crate::backend::install::Request;
use crate::base::{Diagnostic, Os, Path, Result};
use crate::gpu::target::Target;
use crate::hip::share::shadows_system;
use crate::machine::{Guess, Machine, Sourced, overlay, vars};
use crate::tools::toolchain::{DefaultTargets, OverlayParts, PartPins, PlannedOverlay};

const BITCODE: &str = "amdgcn/bitcode";
/// Where AMD's guide to moving from hipcc to clang tells users to look.
const BITCODE_BESIDE_CLANG: &str = "lib/llvm/amdgcn/bitcode";
const BITCODE_PACKAGE: &str = "lib/cmake/AMDDeviceLibs";
/// Where AMD's `rocm_agent_enumerator` reads its list of targets.
const TARGET_LIST: &str = "bin/target.lst";

pub(super) fn pins(
    machine: &dyn Machine,
    install: &Install,
    overlay: Option<&PlannedOverlay>,
) -> Result<PartPins> {
    let clang = install.clang()?;
    let dir =
        |place: &str, own: &Path| overlay.map_or(machine.absolute(own), |it| it.dir.join(place));
    let bitcode = dir(BITCODE, &install.bitcode()?.dir.path);
    let found = install.runtime(machine)?;
    let runtime = dir("lib", &found.dir.path);
    let mut libraries = vec![found.lasting_dir(machine), found.dir.path];
    libraries.extend(overlay.iter().flat_map(|it| it.library_dirs.clone()));
    let hip = dir("", &install.hip()?.root.path);
    let mut pins = PartPins {
        variables: vec![
            (vars::HIP_LIB_PATH, runtime.clone()),
            (
                vars::HIP_CLANG_PATH,
                dir(overlay::COMPILER_FRONT, &clang.public_dir(machine)),
            ),
            (vars::HIP_DEVICE_LIB_PATH, bitcode),
        ],
        // PyTorch and CuPy read the root from `ROCM_HOME`.
        values: vec![(vars::ROCM_HOME, dir("", &install.root()?.path).to_word())],
        ..PartPins::default()
    };
    // Otherwise `hipconfig` would name the headers under an earlier module's `HSA_PATH`.
    pins.variables
        .extend(overlay.map(|it| (vars::HSA_PATH, it.dir.clone())));
    // A system directory at the front of a list would hide what the user put there.
    if overlay.is_some() || !install.is_system_wide() {
        pins.prepended.push((vars::CMAKE_PREFIX_PATH, hip.clone()));
        match machine.os() {
            Os::Windows => pins.prepended.push((vars::PATH, hip.join("bin"))),
            Os::Linux if libraries.iter().any(|dir| shadows_system(machine, dir)) => {
                pins.values.push((vars::HIPSHIM_RPATH, "1".into()));
            }
            Os::Linux => pins.prepended.push((vars::LD_LIBRARY_PATH, runtime)),
        }
    }
    if machine.os().is_windows() {
        pins.resource_compiler = resource_compiler(machine, clang);
    }
    Ok(pins)
}

pub(super) fn overlay_parts(install: &Install) -> Result<OverlayParts> {
    let clang = install.clang()?;
    let bitcode = &install.bitcode()?.dir.path;
    let packages = release::roots_around(clang).into_iter();
    Ok(OverlayParts {
        texts: Vec::new(),
        links: vec![
            (BITCODE, bitcode.clone()),
            (BITCODE_BESIDE_CLANG, bitcode.clone()),
        ],
        fallback_links: packages
            .map(|it| (BITCODE_PACKAGE, it.join(BITCODE_PACKAGE)))
            .collect(),
        compiler_title: clang.major.map(|major| format!("clang {major}")),
    })
}

/// Leaves out each part that detection finds from the root, so that it is found again if an upgrade moves it.
pub(super) fn source(machine: &dyn Machine, install: &Install) -> Result<Request> {
    let named = |dir: &Path| Some(Sourced::guess(machine.absolute(dir), Guess::OverlaySource));
    let dirs = dirs_of(machine, install)?;
    let [hip, library, clang, bitcode] = dirs.each_ref().map(named);
    let mut source = Request {
        rocm: named(&install.root()?.path),
        hip,
        library,
        clang,
        bitcode,
        ..Request::default()
    };
    let omissions: [fn(&mut Request); 4] = [
        |source| source.library = None,
        |source| source.bitcode = None,
        |source| source.clang = None,
        |source| source.hip = None,
    ];
    for omit in omissions {
        let mut shorter = source.clone();
        omit(&mut shorter);
        if leads_to(machine, shorter.clone(), &dirs) {
            source = shorter;
        }
    }
    Ok(source)
}

fn leads_to(machine: &dyn Machine, request: Request, dirs: &[Path; 4]) -> bool {
    let Ok(install) = Install::detect(machine, request) else {
        return false;
    };
    let (Ok(found), Ok(clang)) = (dirs_of(machine, &install), &install.clang) else {
        return false;
    };
    let is_same = |(found, wanted): (&Path, &Path)| machine.same_file(found, wanted);
    // The next refresh may have another `PATH`.
    !clang.program.origin.is(Guess::SearchPath) && found.iter().zip(dirs).all(is_same)
}

/// The directories of HIP, the runtime, the compiler and the device libraries.
fn dirs_of(machine: &dyn Machine, install: &Install) -> Result<[Path; 4]> {
    Ok([
        install.hip()?.root.path.clone(),
        install.runtime(machine)?.dir.path,
        install.clang()?.tool_dir(machine),
        install.bitcode()?.dir.path.clone(),
    ])
}

pub(super) fn default_targets(
    machine: &dyn Machine,
    install: &Install,
    names: &[String],
    overlay: &Path,
) -> Result<DefaultTargets> {
    let bitcode = install.bitcode()?;
    for name in names {
        let target = Target::new(name);
        if !bitcode.supports(machine, &target) || target.unknown_features().next().is_some() {
            let message = format!("--targets has '{name}', which this install cannot build for");
            return Err(Diagnostic::new(message)
                .note(format!("the device libraries are {}", bitcode.dir))
                .fix(format!("leave it out, or see why with: hipshim explain -- --offload-arch={name} -c k.hip")));
        }
    }
    Ok(DefaultTargets {
        list: TARGET_LIST,
        variables: vec![
            (vars::HCC_AMDGPU_TARGET, names.join(",").into()),
            // CMake gets its targets from `rocm_agent_enumerator`, and PyTorch has a variable of its own.
            (vars::ROCM_TARGET_LST, overlay.join(TARGET_LIST).to_word()),
            ("PYTORCH_ROCM_ARCH", names.join(";").into()),
        ],
    })
}
