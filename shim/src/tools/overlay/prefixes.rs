//! The prefixes that an overlay links in besides its install's roots. Spack, for example, installs
//! each library in a prefix of its own.

use std::path::PathBuf;

use clap::Args;

use crate::backend::install::HipInstall;
use crate::base::{Diagnostic, Path, Result, text};
use crate::hip::root::{Hip, own_version};
use crate::hip::share::Share;
use crate::hip::version::Version;
use crate::hip::{packages, release, spack};
use crate::machine::Machine;

/// The options that change them.
#[derive(Args, Default)]
pub(super) struct Changes {
    /// Gather this prefix too, besides the ROCm libraries on CMAKE_PREFIX_PATH
    #[arg(long = "prefix", value_name = "DIR")]
    added: Vec<PathBuf>,
    /// Leave out, and forget, this prefix
    #[arg(long = "drop-prefix", value_name = "DIR")]
    dropped: Vec<PathBuf>,
}

/// The prefixes from the manifest, then those of the loaded modules, then those named by `--prefix`.
pub(super) fn choose(
    machine: &dyn Machine,
    install: &HipInstall,
    dir: &Path,
    remembered: &[Path],
    loaded: &[Path],
    changes: &Changes,
    is_own_part: &dyn Fn(&Path) -> bool,
) -> Result<Vec<Path>> {
    let typed = |dirs: &[PathBuf]| {
        Vec::from_iter(dirs.iter().map(|it| tidy(machine, &Path::from_native(it))))
    };
    let (added, dropped) = (typed(&changes.added), typed(&changes.dropped));
    for prefix in &added {
        check_named(machine, prefix, is_own_part)?;
    }

    let is_in = |list: &[Path], prefix: &Path| is_among(machine, list, prefix);
    let offered = [remembered, loaded, &added].concat();
    if let Some(unknown) = dropped.iter().find(|it| !is_in(&offered, it)) {
        let message = format!("cannot drop '{unknown}', which the overlay does not gather");
        return Err(
            Diagnostic::new(message).notes(offered.iter().map(|it| format!("it gathers '{it}'")))
        );
    }
    let roots = [&install.hip()?.root, install.root()?].map(|it| it.path.clone());
    let left_out = [dropped.as_slice(), &roots].concat();
    let old_release = own_version(machine, dir).map(|it| it.release());
    let is_same_release = old_release == install.installed_version().map(Version::release);
    let mut chosen: Vec<Path> = Vec::new();
    for prefix in offered {
        if is_in(&chosen, &prefix) || is_in(&left_out, &prefix) {
            continue;
        }
        let is_accepted = is_in(&added, &prefix) || (is_same_release && is_in(remembered, &prefix));
        if !is_accepted {
            check_release(machine, install.hip()?, &prefix)?;
        }
        chosen.push(prefix);
    }
    Ok(chosen)
}

/// The prefixes that the shell's variables name.
pub(super) fn loaded(machine: &dyn Machine, is_own_part: &dyn Fn(&Path) -> bool) -> Vec<Path> {
    let settings = machine.settings();
    let of_libraries = settings
        .cmake_prefixes
        .iter()
        .filter(|it| has_rocm_library(machine, it));
    let offered = settings.dependency_prefixes.iter().chain(of_libraries);
    let mut loaded: Vec<Path> = offered.map(|it| tidy(machine, it)).collect();
    loaded
        .retain(|it| machine.is_dir(it) && !is_own_part(it) && own_version(machine, it).is_none());
    loaded
}

/// Warns of prefixes that were left out. A refresh takes no new prefix from the shell, which may be
/// set up for other work.
pub(super) fn not_gathered(
    machine: &dyn Machine,
    loaded: &[Path],
    chosen: &[Path],
) -> Option<Diagnostic> {
    let mut new = loaded
        .iter()
        .filter(|it| !is_among(machine, chosen, it))
        .peekable();
    new.peek()?;
    let warning = Diagnostic::new("a refresh gathers no new prefix from this shell's variables");
    let notes = new.map(|it| format!("it has left out '{it}'"));
    Some(
        warning
            .notes(notes)
            .fix("to gather one, name it with --prefix"),
    )
}

fn is_among(machine: &dyn Machine, list: &[Path], prefix: &Path) -> bool {
    list.iter()
        .any(|it| it == prefix || machine.same_file(it, prefix))
}

/// Warns of a missing prefix. The manifest keeps it, since its file system may just be unmounted.
pub(super) fn gone(machine: &dyn Machine, prefix: &Path) -> Option<Diagnostic> {
    let warning = Diagnostic::new(format!("the prefix '{prefix}' is gone, and was left out"));
    (!machine.is_dir(prefix))
        .then(|| warning.fix(format!("to forget it, {}", how_to_drop(machine, prefix))))
}

pub(super) fn how_to_drop(machine: &dyn Machine, prefix: &Path) -> String {
    format!(
        "add {}",
        machine
            .os()
            .shell_line(&["--drop-prefix".into(), prefix.to_word()])
    )
}

/// Spack's modules end a prefix with `/.`.
fn tidy(machine: &dyn Machine, prefix: &Path) -> Path {
    let native = machine.absolute(prefix).to_native();
    Path::from_native(native.components().collect::<PathBuf>())
}

fn check_named(
    machine: &dyn Machine,
    prefix: &Path,
    is_own_part: &dyn Fn(&Path) -> bool,
) -> Result<()> {
    let parts = ["include", "lib", "lib64", "bin", "share"];
    let cause = if !machine.is_dir(prefix) {
        "there is no such directory"
    } else if is_own_part(prefix) {
        "it is a part of the overlay"
    } else if !parts.iter().any(|it| machine.is_dir(&prefix.join(it))) {
        "it has no include, lib, bin or share"
    } else {
        return Ok(());
    };
    Err(Diagnostic::cannot("gather the prefix", prefix, cause))
}

/// The compiler's prefix does not count, since it is linked separately. Nor does `thrust`, which
/// NVIDIA ships too.
fn has_rocm_library(machine: &dyn Machine, prefix: &Path) -> bool {
    let names = packages::INTERFACE_DIRS
        .iter()
        .flat_map(|dir| machine.list(&prefix.join(dir)));
    let has_name = { names }.any(|name| Share::RocmNames.includes(&name) && name != "thrust");
    let is_compilers =
        machine.exists(&prefix.join("bin/clang")) || machine.exists(&prefix.join("amdgcn"));
    let holds_one = has_name || !packages::held_by(machine, prefix).is_empty();
    holds_one && !is_compilers && !tidy(machine, prefix).is_system_prefix()
}

/// Spack gives each of ROCm's packages the version of its release.
fn check_release(machine: &dyn Machine, hip: &Hip, prefix: &Path) -> Result<()> {
    let mut held = packages::held_by(machine, prefix).into_iter();
    let theirs = held.find_map(|name| text::dotted_numbers::<u64>(&spack::version(prefix, name)?));
    let ours = release::name(machine, hip, &[]).map(|it| text::numbers(it.as_bytes()));
    match (ours, theirs) {
        (Some(ours), Some(theirs)) if ours.get(..2) != theirs.get(..2) => {
            let message = format!(
                "'{prefix}' is of another ROCm release than '{}'",
                hip.root.path
            );
            let fix = format!(
                "unload its module, or {}; --prefix takes it all the same",
                how_to_drop(machine, prefix)
            );
            Err(Diagnostic::new(message).fix(fix))
        }
        _ => Ok(()),
    }
}
