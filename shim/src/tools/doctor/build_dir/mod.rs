//! `hipshim doctor BUILD_DIR`: whether a CMake build goes through hipshim, with one install.
//!
//! Hipshim keeps no record of a compile's install, so CMake's records are the only evidence of the past.

mod bypass;
pub(crate) mod compiler;
mod dir;
mod drift;
mod generated;
mod packages;
pub(crate) mod report;
mod targets;
mod variables;

use crate::base::{Diagnostic, Path, Result};
use crate::machine::real::RealMachine;
use crate::machine::{Machine, Probe};
use compiler::{Compiler, Identity, Role};
use dir::BuildDir;
use report::{CheckKind, Report};

pub(crate) fn examine(real: &RealMachine, probe: &dyn Probe, dir: &Path) -> Result<Report> {
    let machine: &dyn Machine = real;
    let mut report = Report::new(machine.absolute(dir));
    match BuildDir::read(machine, dir) {
        Ok(build) => fill_in(real, probe, &build, &mut report)?,
        Err(error) => report.add(CheckKind::Unreadable, [error]),
    }
    Ok(report)
}

fn fill_in(
    real: &RealMachine,
    probe: &dyn Probe,
    build: &BuildDir,
    report: &mut Report,
) -> Result<()> {
    let find = |role: Role| Compiler::all(real, probe, build, role);
    let compilers: Vec<Compiler> = Role::ALL.into_iter().flat_map(find).collect();
    let packages = packages::find(build);

    report.add(CheckKind::Bypass, bypass::check(build, &compilers)?);
    for compiler in compilers.iter().filter(|compiler| compiler.is_used) {
        if compiler.compiles_hip {
            for package in &packages {
                report.add(
                    CheckKind::Package,
                    packages::check(build, compiler, package),
                );
            }
        }
        report.add(CheckKind::Package, targets::check(build, compiler));
        report.add(CheckKind::Environment, drift::check(probe, build, compiler));
        report.remarks.extend(unchecked(compiler));
    }
    if build.rules.is_none() {
        report.remarks.push(no_rules());
    }
    report.cmake_version = Some(build.version.clone());
    report.compilers = compilers.iter().map(Into::into).collect();
    report.packages = packages;
    Ok(())
}

fn unchecked(compiler: &Compiler) -> Option<Diagnostic> {
    let cause = match compiler.identity {
        Identity::Wrapper => "it is a wrapper, which may set variables of its own",
        Identity::Hipshim if compiler.present.is_none() => "a toolchain file may set its variables",
        Identity::Hipshim if compiler.record.is_none() => {
            "CMake recorded nothing of the install that the build uses"
        }
        _ => return None,
    };
    let variable = compiler.role.variable();
    let message = format!("the environment of {variable} was not compared: {cause}");
    Some(Diagnostic::new(message))
}

fn no_rules() -> Diagnostic {
    let message = "there are no Ninja files or Makefiles, so every compiler counts as used";
    Diagnostic::new(message).note("CMake stopped with an error, or it has another generator")
}
