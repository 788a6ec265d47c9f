//! Notices parts that visibly come from different releases.

use super::detect::Install;
use super::release;
use crate::base::{Diagnostic, Path};
use crate::hip::root::{Hip, MAIN_HEADER};
use crate::hip::version::Version;
use crate::machine::{Machine, Sourced, advice};

/// One warning for all the parts that disagree with the headers. `rival` is an include directory
/// with another HIP, which clang will search first whatever flags we add.
pub(crate) fn check(
    machine: &dyn Machine,
    install: &Install,
    rival: Option<&Path>,
) -> Option<Diagnostic> {
    let hip = install.hip.as_ref().ok()?;
    let mut odd_parts: Vec<String> = Vec::new();
    if let Some(dir) = rival {
        odd_parts.push(format!(
            "clang will take {MAIN_HEADER} from '{dir}' instead"
        ));
    }
    if let Some(version) = &hip.version {
        odd_parts.extend(odd_runtime(machine, install, version));
        odd_parts.extend(odd_compiler(machine, install, hip));
        odd_parts.extend(odd_bitcode(machine, install, hip));
    }
    if odd_parts.is_empty() {
        return None;
    }

    let headers = match &hip.version {
        Some(version) => format!("HIP {version} is {}", hip.root),
        None => format!("HIP is {}", hip.root),
    };
    let remedy = if hip.root.origin.is_guess() {
        "name one install with ROCM_PATH".to_owned()
    } else {
        let withdrawal = advice::withdraw(machine.os(), &hip.root.origin);
        format!("make the settings name one install (or {withdrawal})")
    };
    let warning = Diagnostic::new("this build mixes parts of different ROCm installs")
        .note(headers)
        .notes(odd_parts)
        .fix(format!("{remedy}; HIPSHIM_MISMATCH=ignore accepts the mix"));
    Some(warning)
}

/// Compares only the major version: the library's name has no minor, and minor releases are compatible.
fn odd_runtime(machine: &dyn Machine, install: &Install, headers: &Version) -> Option<String> {
    let runtime = install.runtime(machine).ok()?;
    let major = runtime.major(machine)?;
    let dir = runtime.dir;
    (major != headers.major).then(|| format!("the runtime is from HIP {major}: {dir}"))
}

fn odd_compiler(machine: &dyn Machine, install: &Install, hip: &Hip) -> Option<String> {
    let clang = install.clang.as_ref().ok()?;
    let version = || release::of_clang(machine, clang);
    note_if_odd(hip, "the compiler is", &clang.program, version)
}

fn odd_bitcode(machine: &dyn Machine, install: &Install, hip: &Hip) -> Option<String> {
    let dir = &install.bitcode.as_ref().ok()?.dir;
    let version = || match dir.container() {
        Some(root) => release::of_root(machine, &root.path),
        None => release::around(machine, &dir.path),
    };
    note_if_odd(hip, "the device libraries are", dir, version)
}

/// The version of a part inside HIP's root is not looked up.
fn note_if_odd(
    hip: &Hip,
    subject: &str,
    part: &Sourced,
    version: impl Fn() -> Option<Version>,
) -> Option<String> {
    if part.container().is_some_and(|it| it.path == hip.root.path) {
        return None;
    }
    let other = version()?;
    let differs = other.release() != hip.version.as_ref()?.release();
    differs.then(|| format!("{subject} from HIP {other}: {part}"))
}
