//! The messages for a compiler or device libraries that cannot be had. They keep clang's wording,
//! which users search for.

use super::bitcode::Bitcode;
use crate::backend::nvidia;
use crate::base::{Diagnostic, Os};
use crate::clang::program::Clang;
use crate::hip::rejected::{Part, RejectedCandidates};
use crate::machine::{Machine, Origin, Sourced, advice};

pub(super) fn no_bitcode(
    machine: &dyn Machine,
    rejected: &RejectedCandidates,
    named_root: Option<&Sourced>,
) -> Diagnostic {
    let install = advice::install(machine.os(), "rocm-device-libs");
    let mut fix = format!("{install}, or set HIP_DEVICE_LIB_PATH to the directory of ocml.bc");
    // A root that the user has named confines the search, and is often left from another install.
    if let Some(root) = named_root.filter(|it| !it.origin.is_guess()) {
        let withdrawal = advice::withdraw(machine.os(), &root.origin);
        fix = format!("if that root is not the one that you mean: {withdrawal}. Otherwise {fix}");
    }
    Diagnostic::new("cannot find ROCm device library")
        .note("looked for amdgcn/bitcode/ocml.bc in every known layout")
        .notes(rejected.notes(Part::Bitcode))
        .notes(nvidia::install::suggestion(machine))
        .fix(fix)
}

pub(super) fn no_clang(
    machine: &dyn Machine,
    rejected: &RejectedCandidates,
    wanted: Option<u32>,
) -> Diagnostic {
    let need = wanted.map(|major| format!("the device libraries need clang {major} or newer"));
    let install = install_clang(machine.os(), wanted);
    Diagnostic::new("cannot find clang")
        .notes(need)
        .notes(rejected.notes(Part::Clang))
        .note("tried PATH: no clang++, clang or clang++-N")
        .notes(nvidia::install::suggestion(machine))
        .fix(format!(
            "{install}, or set HIP_CLANG_PATH to clang's directory"
        ))
}

pub(super) fn is_ourselves(os: Os, clang: &Clang) -> Diagnostic {
    let program = &clang.program;
    let withdrawal = advice::withdraw(os, &program.origin);
    Diagnostic::new(format!("compiler loop: {program} is hipshim itself"))
        .fix(format!("name the real clang's directory, or {withdrawal}"))
}

pub(super) fn unreadable(os: Os, clang: &Clang, bitcode: &Bitcode) -> Diagnostic {
    let own = clang.major.unwrap_or_default();
    let needed = bitcode.llvm.unwrap_or_default();
    let fix = if matches!(clang.program.origin, Origin::Variable(_)) {
        let withdrawal = advice::withdraw(os, &clang.program.origin);
        format!("name clang {needed} or newer, or {withdrawal}")
    } else {
        let install = install_clang(os, bitcode.llvm);
        format!("clang {needed} is needed; {install}")
    };
    let message = format!("clang {own} cannot read device libraries from LLVM {needed}");
    Diagnostic::new(message)
        .note(format!("clang is {}", clang.program))
        .note(format!("the device libraries are {}", bitcode.dir))
        .fix(fix)
}

fn install_clang(os: Os, major: Option<u32>) -> String {
    let suffix = major.map(|major| format!("-{major}")).unwrap_or_default();
    let packages = format!("clang{suffix} lld{suffix} clang-tools{suffix}");
    advice::install(os, &packages)
}
