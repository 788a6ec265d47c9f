//! The messages for a part that cannot be had. They keep clang's wording, which users search for.

use super::bitcode::Bitcode;
use super::{Part, Trail};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::{Origin, Sourced};
use crate::base::path::Path;
use crate::base::vars;
use crate::clang::program::Clang;
use crate::hip::candidates;
use crate::hip::candidates::SPACK_SIBLING;
use crate::hip::root as hip;

/// How to take back the setting that a path came from.
pub fn withdraw(machine: &dyn Machine, origin: &Origin) -> String {
    match origin.first_cause() {
        Origin::Variable(name) => machine.os().unset_command(name),
        Origin::Flag(name, source) => format!("remove {name} from {source}"),
        _ => "name another install with ROCM_PATH".to_owned(),
    }
}

/// How to point the setting that a path came from elsewhere.
fn redirect(machine: &dyn Machine, origin: &Origin, better: &Path) -> String {
    match origin.first_cause() {
        Origin::Variable(name) => machine.os().set_command(name, better.text()),
        Origin::Flag(name, _) => format!("pass {name}={better}"),
        _ => machine.os().set_command(vars::ROCM_PATH, better.text()),
    }
}

fn correct_or_withdraw(machine: &dyn Machine, origin: &Origin) -> String {
    format!(
        "correct the path, or let hipshim search: {}",
        withdraw(machine, origin)
    )
}

pub fn require_folder(machine: &dyn Machine, part: &str, named: &Sourced) -> Result<()> {
    if machine.is_folder(&named.path) {
        return Ok(());
    }
    let (state, fix) = match machine.kind(&named.path) {
        Some(_) => {
            let file = machine
                .resolve(&named.path)
                .unwrap_or_else(|| named.path.clone());
            (
                "is not a folder",
                redirect(machine, &named.origin, &file.parent()),
            )
        }
        None => (
            "does not exist",
            correct_or_withdraw(machine, &named.origin),
        ),
    };
    Err(Diagnostic::new(format!("cannot find {part}: {named} {state}")).fix(fix))
}

pub fn not_in_folder(
    machine: &dyn Machine,
    part: &str,
    named: &Sourced,
    files: &str,
) -> Diagnostic {
    Diagnostic::new(format!("cannot find {part}: {named} has no {files}"))
        .fix(correct_or_withdraw(machine, &named.origin))
}

pub fn check_named_hip(machine: &dyn Machine, root: &Sourced) -> Result<()> {
    let parent = root.path.parent();
    if root.path.name() == "hip"
        && !hip::has_headers(machine, &root.path)
        && hip::has_headers(machine, &parent)
    {
        return Err(Diagnostic::new(format!(
            "cannot find HIP runtime: {root} has no HIP headers"
        ))
        .note(format!(
            "HIP had a folder of its own in ROCm 5; this install keeps it in '{parent}'"
        ))
        .fix(redirect(machine, &root.origin, &parent)));
    }
    require_folder(machine, "HIP runtime", root)
}

/// Two builds of one Spack version are equally likely to be the one that is meant.
pub fn check_unambiguous(machine: &dyn Machine, root: &Sourced) -> Result<()> {
    let version = candidates::spack_version(&root.path, "hip")
        .filter(|_| matches!(root.origin, Origin::Guess(SPACK_SIBLING)));
    let equals = version
        .map(|version| candidates::spack_hips(machine, &root.path.parent(), &version))
        .unwrap_or_default();
    if equals.len() < 2 {
        return Ok(());
    }
    Err(
        Diagnostic::new("cannot choose a HIP runtime: several Spack prefixes match this clang")
            .notes(equals.iter().map(|prefix| format!("found '{prefix}'")))
            .fix(format!(
                "name one: {}",
                machine.os().set_command(vars::HIP_PATH, root.path.text())
            )),
    )
}

fn tried(trail: &Trail, part: Part) -> impl Iterator<Item = String> {
    let rejections = trail
        .0
        .iter()
        .filter(move |rejection| rejection.part == part);
    rejections.map(|rejection| format!("tried {}: {}", rejection.candidate, rejection.reason))
}

fn install_hint(machine: &dyn Machine, packages: &str) -> String {
    if machine.os().is_windows() {
        "install AMD's HIP SDK".to_owned()
    } else {
        format!("install it (Debian: apt install {packages})")
    }
}

pub fn no_hip(machine: &dyn Machine, trail: &Trail) -> Diagnostic {
    let variable = if machine.os().is_windows() {
        vars::HIP_PATH
    } else {
        vars::ROCM_PATH
    };
    Diagnostic::new("cannot find HIP runtime")
        .note("looked for share/hip/version, bin/.hipVersion and ../share/hip/version")
        .notes(tried(trail, Part::Hip))
        .fix(format!(
            "{}, or set {variable} to an install",
            install_hint(machine, "libamdhip64-dev rocm-device-libs")
        ))
}

pub fn no_bitcode(machine: &dyn Machine, trail: &Trail) -> Diagnostic {
    Diagnostic::new("cannot find ROCm device library")
        .note("looked for amdgcn/bitcode/ocml.bc in every known layout")
        .notes(tried(trail, Part::Bitcode))
        .fix(format!(
            "{}, or set HIP_DEVICE_LIB_PATH to the folder of ocml.bc",
            install_hint(machine, "rocm-device-libs")
        ))
}

fn clang_packages(major: Option<u32>) -> String {
    major.map_or_else(
        || "clang lld clang-tools".to_owned(),
        |n| format!("clang-{n} lld-{n} clang-tools-{n}"),
    )
}

pub fn no_clang(machine: &dyn Machine, trail: &Trail, wanted: Option<u32>) -> Diagnostic {
    Diagnostic::new("cannot find clang")
        .notes(wanted.map(|major| format!("the device libraries need clang {major} or newer")))
        .notes(tried(trail, Part::Clang))
        .note("tried PATH: no clang++, clang or clang++-N")
        .fix(format!(
            "{}, or set HIP_CLANG_PATH to clang's folder",
            install_hint(machine, &clang_packages(wanted))
        ))
}

pub fn is_ourselves(machine: &dyn Machine, clang: &Clang) -> Diagnostic {
    Diagnostic::new(format!(
        "compiler loop: {} is hipshim itself",
        clang.program
    ))
    .fix(format!(
        "name the real clang's folder, or {}",
        withdraw(machine, &clang.program.origin)
    ))
}

pub fn unreadable(machine: &dyn Machine, clang: &Clang, bitcode: &Bitcode) -> Diagnostic {
    let (own, needed) = (
        clang.major.unwrap_or_default(),
        bitcode.llvm.unwrap_or_default(),
    );
    let fix = match clang.program.origin {
        Origin::Variable(_) => format!(
            "name clang {needed} or newer, or {}",
            withdraw(machine, &clang.program.origin)
        ),
        _ => format!(
            "clang {needed} is needed; {}",
            install_hint(machine, &clang_packages(bitcode.llvm))
        ),
    };
    Diagnostic::new(format!(
        "clang {own} cannot read device libraries from LLVM {needed}"
    ))
    .note(format!("clang is {}", clang.program))
    .note(format!("the device libraries are {}", bitcode.folder))
    .fix(fix)
}
