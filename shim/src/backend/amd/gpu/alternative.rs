//! Looks on this machine for a clang or an install that has a target which the chosen one lacks.

use crate::backend::amd::install::bitcode::Bitcode;
use crate::backend::amd::install::{Install, request};
use crate::clang::program::Clang;
use crate::gpu::target::Target;
use crate::hip::inventory::FoundHip;
use crate::machine::{Machine, vars};

/// The setting that would let the target build. Another clang is preferred to another install, as
/// the smaller change.
pub(super) fn for_target(
    machine: &dyn Machine,
    install: &Install,
    target: &Target,
) -> Option<String> {
    let processor = target.known()?;
    let fits = |clang: &Clang, bitcode: &Bitcode| {
        clang.major.is_some_and(|major| processor.is_in(major))
            && bitcode.is_readable_by(clang)
            && bitcode.supports(machine, target)
    };
    other_clang(machine, install, &fits).or_else(|| other_install(machine, install, &fits))
}

type Fits<'a> = &'a dyn Fn(&Clang, &Bitcode) -> bool;

fn other_clang(machine: &dyn Machine, install: &Install, fits: Fits) -> Option<String> {
    let bitcode = install.bitcode.as_ref().ok()?;
    let dirs = Clang::search_path(machine);
    let clangs = dirs.iter().flat_map(|it| Clang::all_in(machine, it));
    let fitting = clangs.filter(|clang| fits(clang, bitcode));
    let clang = fitting.min_by_key(|clang| clang.major)?;

    let dir = clang.tool_dir(machine);
    let setting = machine.os().set_command(vars::HIP_CLANG_PATH, dir.text());
    Some(format!("use clang {}: {setting}", clang.major?))
}

fn other_install(machine: &dyn Machine, install: &Install, fits: Fits) -> Option<String> {
    let entries = request::inventory(machine, &install.request);
    entries.iter().find_map(|FoundHip { root, .. }| {
        let other = Install::detect(machine, install.request.for_root_alone(root)).ok()?;
        let (clang, bitcode) = (other.clang().ok()?, other.bitcode().ok()?);
        let setting = machine.os().set_command(vars::ROCM_PATH, root.path.text());
        let (version, major) = (other.version()?, clang.major?);
        fits(clang, bitcode).then(|| format!("use HIP {version} with its clang {major}: {setting}"))
    })
}
