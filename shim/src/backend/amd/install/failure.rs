//! The messages for a part that cannot be had. They keep clang's wording, which users search for.

use super::bitcode::Bitcode;
use super::{Part, Trail};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::{Origin, Sourced};
use crate::base::vars;
use crate::clang::program::Clang;
use crate::hip::candidates;

use crate::base::advice;
use crate::base::advice::require_folder;
use crate::base::origin::Guess;
use crate::hip::root as hip;

pub fn not_in_folder(
    machine: &dyn Machine,
    part: &str,
    named: &Sourced,
    files: &str,
) -> Diagnostic {
    advice::wrong_path(machine.os(), part, named, &format!("has no {files}"))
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
        .fix(crate::base::advice::redirect(
            machine.os(),
            &root.origin,
            &parent,
        )));
    }
    require_folder(machine, "HIP runtime", root)
}

/// Two builds of one Spack version are equally likely to be the one that is meant.
pub fn check_unambiguous(machine: &dyn Machine, root: &Sourced) -> Result<()> {
    let version = candidates::spack_version(&root.path, "hip")
        .filter(|_| matches!(root.origin, Origin::Guess(Guess::SpackSibling)));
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
            advice::install(machine.os(), "libamdhip64-dev rocm-device-libs")
        ))
}

pub fn no_bitcode(machine: &dyn Machine, trail: &Trail) -> Diagnostic {
    Diagnostic::new("cannot find ROCm device library")
        .note("looked for amdgcn/bitcode/ocml.bc in every known layout")
        .notes(tried(trail, Part::Bitcode))
        .fix(format!(
            "{}, or set HIP_DEVICE_LIB_PATH to the folder of ocml.bc",
            advice::install(machine.os(), "rocm-device-libs")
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
            advice::install(machine.os(), &clang_packages(wanted))
        ))
}

pub fn is_ourselves(machine: &dyn Machine, clang: &Clang) -> Diagnostic {
    Diagnostic::new(format!(
        "compiler loop: {} is hipshim itself",
        clang.program
    ))
    .fix(format!(
        "name the real clang's folder, or {}",
        crate::base::advice::withdraw(machine.os(), &clang.program.origin)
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
            crate::base::advice::withdraw(machine.os(), &clang.program.origin)
        ),
        _ => format!(
            "clang {needed} is needed; {}",
            advice::install(machine.os(), &clang_packages(bitcode.llvm))
        ),
    };
    Diagnostic::new(format!(
        "clang {own} cannot read device libraries from LLVM {needed}"
    ))
    .note(format!("clang is {}", clang.program))
    .note(format!("the device libraries are {}", bitcode.folder))
    .fix(fix)
}
