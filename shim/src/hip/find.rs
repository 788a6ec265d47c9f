//! Chooses HIP's root. The messages keep clang's wording, which users search for.

use super::candidates::RootSearch;
use super::rejected::{Part, Reason, RejectedCandidates};
use super::root::{Hip, has_headers};
use super::spack;
use crate::base::{Diagnostic, Os, Result};
use crate::machine::{Guess, Machine, Sourced, advice, vars};

/// The named HIP root, else the named ROCm root, else the first candidate with a version file, which
/// is then put into `rocm`.
pub(crate) fn find(
    search: &RootSearch,
    hip: Option<&Sourced>,
    rocm: &mut Option<Sourced>,
    rejected: &mut RejectedCandidates,
) -> Result<Hip> {
    let machine = search.machine;
    if let Some(root) = hip {
        return check_named(machine, root).map(|()| Hip::named(machine, root.clone()));
    }
    if let Some(root) = rocm {
        return check_named(machine, root).map(|()| Hip::in_named_root(machine, root));
    }
    for root in search.candidates() {
        if !machine.is_dir(&root.path) {
            rejected.reject(Part::Hip, &root, Reason::NoDir);
        } else if let Some(hip) = Hip::in_root(machine, &root) {
            check_unambiguous(machine, &root)?;
            *rocm = Some(root);
            return Ok(hip);
        } else {
            rejected.reject(Part::Hip, &root, Reason::NoVersionFile);
        }
    }
    Err(no_hip(machine.os(), rejected))
}

fn check_named(machine: &dyn Machine, root: &Sourced) -> Result<()> {
    let parent = root.path.parent();
    let is_left_over = root.path.name() == "hip"
        && !has_headers(machine, &root.path)
        && has_headers(machine, &parent);
    if !is_left_over {
        return advice::require_dir(machine, "HIP runtime", root);
    }
    let message = format!("cannot find HIP runtime: {root} has no HIP headers");
    let note =
        format!("HIP had a directory of its own in ROCm 5; this install keeps it in '{parent}'");
    let fix = advice::redirect(machine.os(), &root.origin, &parent);
    Err(Diagnostic::new(message).note(note).fix(fix))
}

/// Two builds of one Spack version are equally likely to be the one that is meant.
pub(super) fn check_unambiguous(machine: &dyn Machine, root: &Sourced) -> Result<()> {
    if !root.origin.is(Guess::SpackSibling) {
        return Ok(());
    }
    let equals = spack::matching_hips(machine, &root.path, spack::HIP);
    if equals.len() < 2 {
        return Ok(());
    }
    let message = "cannot choose a HIP runtime: several Spack prefixes match this clang";
    let command = machine.os().set_command(vars::HIP_PATH, root.path.text());
    Err(Diagnostic::new(message)
        .notes(equals.iter().map(|prefix| format!("found '{prefix}'")))
        .fix(format!("name one: {command}")))
}

fn no_hip(os: Os, rejected: &RejectedCandidates) -> Diagnostic {
    let variable = match os {
        Os::Linux => vars::ROCM_PATH,
        Os::Windows => vars::HIP_PATH,
    };
    let install = advice::install(os, "libamdhip64-dev rocm-device-libs");
    Diagnostic::new("cannot find HIP runtime")
        .note("looked for share/hip/version, bin/.hipVersion and ../share/hip/version")
        .notes(rejected.notes(Part::Hip))
        .fix(format!("{install}, or set {variable} to an install"))
}
