//! HIP's CMake packages, and whether they belong to the compiler's install.

use serde::Serialize;

use super::compiler::Compiler;
use super::dir::BuildDir;
use crate::base::{Diagnostic, Path};
use crate::hip::root::{MAIN_HEADER, has_headers};
use crate::machine::{Machine, overlay, pattern, vars};
use crate::tools::toolchain::record::{Record, describe};

const HIP_LANG: &str = "hip-lang_DIR";
const PACKAGE_DIRS: [&str; 3] = ["lib/cmake/hip", "lib64/cmake/hip", "lib/TRIPLET/cmake/hip"];

/// A package that the build has found.
#[derive(Serialize)]
pub(crate) struct Package {
    pub variable: &'static str,
    pub path: Path,
}

pub(super) fn find(build: &BuildDir) -> Vec<Package> {
    let package = |variable| {
        let path = match variable {
            HIP_LANG => language_package(build).or(build.cache.path(variable))?,
            _ => build.cache.path(variable)?,
        };
        Some(Package { variable, path })
    };
    let variables = ["hip_DIR", "HIP_DIR", HIP_LANG];
    variables.into_iter().filter_map(package).collect()
}

/// The directory of `hip-lang`. CMake derives it from the recorded ROCm root, and does not cache it.
fn language_package(build: &BuildDir) -> Option<Path> {
    let facts = build.compiler_facts("HIP");
    let root = facts.path("CMAKE_HIP_COMPILER_ROCM_ROOT")?;
    // Only clang's builds use the package.
    facts
        .text("CMAKE_HIP_COMPILER_ID")
        .filter(|id| *id == "Clang")?;
    let libraries = facts.path("CMAKE_HIP_COMPILER_ROCM_LIB");
    Some(libraries.unwrap_or(root.join("lib")).join("cmake/hip-lang"))
}

pub(super) fn check(
    build: &BuildDir,
    compiler: &Compiler,
    package: &Package,
) -> Option<Diagnostic> {
    let machine = build.machine;
    let Package { variable, path } = package;
    let root = compilers_root(machine, compiler)?;
    if !machine.is_dir(path) {
        let problem = Diagnostic::new(format!("{variable} is '{path}', which does not exist"));
        return Some(problem.fix(build.afresh(&[])));
    }
    let owners = owners(machine, path);
    let header = |root: &Path| root.join("include").join(MAIN_HEADER);
    let is_the_compilers = |owner: &Path| machine.same_file(&header(owner), &header(&root));
    if owners.iter().any(is_the_compilers) {
        return None;
    }

    let owner = owners.first()?;
    let compiler_variable = compiler.role.variable();
    let message = format!("{variable} belongs to another install than {compiler_variable}");
    let problem = Diagnostic::new(message)
        .note(format!("'{path}' is part of {}", describe(machine, owner)))
        .note(format!(
            "'{}' uses {}",
            compiler.path,
            describe(machine, &root)
        ))
        .note("the package adds its own headers and runtime, so the build mixes the two");
    Some(problem.fix(fix(build, package, &root, owner)))
}

fn fix(build: &BuildDir, package: &Package, root: &Path, owner: &Path) -> String {
    let machine = build.machine;
    let mut dirs = PACKAGE_DIRS
        .iter()
        .flat_map(|it| pattern::expand(machine, root, it));
    if !dirs.any(|dir| machine.is_dir(&dir)) {
        let command = machine.os().set_command(vars::ROCM_PATH, owner.text());
        let afresh = build.afresh(&[]);
        return format!(
            "'{root}' has no CMake package, so use the other: {command}; then {afresh}"
        );
    }
    let variable = match package.variable {
        HIP_LANG => "CMAKE_HIP_COMPILER_ROCM_ROOT",
        _ => "CMAKE_PREFIX_PATH",
    };
    build.afresh(&[(variable, root)])
}

/// The compiler's HIP root when CMake looked for the packages, or else its present root. `drift`
/// reports a later change.
fn compilers_root(machine: &dyn Machine, compiler: &Compiler) -> Option<Path> {
    let recorded = compiler
        .record
        .as_ref()
        .and_then(|it| recorded_root(machine, it));
    recorded.or_else(|| {
        let toolchain = compiler.present.as_ref()?.toolchain().ok()?;
        Some(toolchain.install().hip().ok()?.root.path.clone())
    })
}

fn recorded_root(machine: &dyn Machine, record: &Record) -> Option<Path> {
    let dirs = &record.include_dirs;
    let is_whole = dirs.iter().all(|dir| machine.is_dir(dir));
    if !record.shows_hip || !is_whole {
        return None;
    }
    let has_hip = |dir: &&Path| machine.is_file(&dir.join(MAIN_HEADER));
    dirs.iter().find(has_hip).map(Path::parent)
}

/// The roots that a package's directory lies in, as it is spelled and through its links. ROCm 5 has a
/// second copy of the packages in `<root>/hip`.
fn owners(machine: &dyn Machine, package: &Path) -> Vec<Path> {
    let spellings = [package.clone(), machine.resolved_or_same(package)];
    let mut roots: Vec<Path> = spellings.iter().filter_map(prefix_of).collect();
    let outer = roots
        .iter()
        .find(|root| root.name() == "hip")
        .map(Path::parent);
    roots.extend(outer);
    roots.retain(|root| has_headers(machine, root));
    roots
}

/// The `<prefix>` of `<prefix>/lib[64][/<triplet>]/cmake/<name>`, or of an overlay's own package.
fn prefix_of(package: &Path) -> Option<Path> {
    if package.name() == overlay::OWN_PACKAGE {
        return Some(package.parent());
    }
    let inner = package.parent().parent();
    let is_library_dir = |it: &Path| matches!(it.name().as_slice(), b"lib" | b"lib64" | b"share");
    let libraries = [inner.clone(), inner.parent()]
        .into_iter()
        .find(is_library_dir)?;
    Some(libraries.parent())
}
