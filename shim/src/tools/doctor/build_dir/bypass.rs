//! Compilers that build the HIP code without hipshim.

use super::compiler::{Compiler, Identity, Role};
use super::dir::BuildDir;
use crate::backend::vendor::Command;
use crate::base::{Diagnostic, Result};
use crate::hip::own_overlay::is_overlay;

pub(super) fn check(build: &BuildDir, compilers: &[Compiler]) -> Result<Vec<Diagnostic>> {
    let used = || compilers.iter().filter(|compiler| compiler.is_used);
    // Any compiler may build the plain C++, as long as another one builds the HIP code.
    let is_cxx_alone = used().all(|it| it.role == Role::Cxx && !it.reaches_hipshim());
    let mut problems = Vec::new();
    for compiler in used().filter(|compiler| !compiler.reaches_hipshim()) {
        if compiler.compiles_hip || is_cxx_alone || compiler.identity == Identity::Missing {
            problems.push(describe(compiler).fix(fix(build, compiler)?));
        }
    }
    if used().next().is_none() {
        let problem = Diagnostic::new("hipshim is not used: the build compiles no C++ and no HIP");
        problems.push(problem.fix("turn on the project's option for HIP, or name another build"));
    }
    Ok(problems)
}

fn describe(compiler: &Compiler) -> Diagnostic {
    let (variable, path) = (compiler.role.variable(), &compiler.path);
    if compiler.identity == Identity::Missing {
        return Diagnostic::new(format!("{variable} is '{path}', which does not exist"));
    }
    let cause = if compiler.is_replacement {
        "the project sets it after project(), whatever the cache says"
    } else {
        "CMake keeps the compiler that it found first, whatever PATH, CXX or HIPCXX say later"
    };
    Diagnostic::new(format!("hipshim is bypassed: {variable} is '{path}'")).note(cause)
}

fn fix(build: &BuildDir, compiler: &Compiler) -> Result<String> {
    let (machine, role) = (build.machine, compiler.role);
    let mut programs = machine.own_dir()?;
    let mut steps = Vec::new();
    // The HIP language and FindHIP expect a whole ROCm root around the compiler.
    let is_in_overlay = is_overlay(machine, &programs.parent());
    let needs_root = match role {
        Role::Cxx => false,
        Role::Hip => Command::bare(machine).is_ok_and(|it| it.conventions().has_rocm_compiler),
        Role::FindHip => true,
    };
    if needs_root && !is_in_overlay {
        steps.push("make an overlay with: hipshim overlay OVERLAY".to_owned());
        programs = machine.path("OVERLAY/bin");
    }
    let name = if role == Role::Hip { "hipcxx" } else { "hipcc" };
    let program = programs.join(machine.os().program(name));
    let root = programs.parent();

    let variable = role.variable();
    let mut definitions = Vec::new();
    if compiler.is_replacement {
        steps.push(format!("remove the project's own set({variable} ...)"));
    }
    // A toolchain file that names the compiler beats `-D`.
    let is_cached = build.cache.text(variable).is_some();
    match build.toolchain_file().filter(|_| !is_cached) {
        Some(file) => steps.push(format!("set {variable} to '{program}' in '{file}'")),
        None => definitions.push((variable, &program)),
    }
    if role == Role::FindHip {
        definitions.push(("HIP_ROOT_DIR", &root));
    }
    steps.push(build.afresh(&definitions));
    Ok(steps.join("; then "))
}
