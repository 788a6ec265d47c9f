//! Chooses the install for an overlay. An existing overlay keeps its install, unless `--switch` is given.
//!
//! A variable may have been set for this command, or be left over from other work. If it would
//! change the overlay, it is ignored when it is clearly left over. Otherwise it stops the refresh.

use indexmap::IndexSet;

use super::manifest::Manifest;
use super::source::toolchain_for;
use crate::backend::install::Request;
use crate::backend::vendor::Command;
use crate::base::{Diagnostic, Path, Result};
use crate::hip::own_overlay::is_overlay;
use crate::hip::root::{has_same_headers, own_version};
use crate::machine::{Guess, Machine, Sourced, advice, vars};
use crate::tools::toolchain::Toolchain;
use crate::tools::toolchain::vendor::default_toolchain;

/// Which install the command asks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wish {
    /// The install that the variables name.
    Switch,
    /// The install in the manifest, since a site's admin may have any module loaded.
    Keep,
    Unsaid,
}

/// The install to make an overlay from.
pub(super) struct Chosen<'a> {
    pub toolchain: Box<dyn Toolchain + 'a>,
    /// The prefixes that were gathered with that install.
    pub prefixes: Vec<Path>,
    /// Present if the variables name another install.
    pub warning: Option<Diagnostic>,
}

pub(super) fn choose<'a>(
    machine: &'a dyn Machine,
    dir: &Path,
    old: &Manifest,
    wish: Wish,
) -> Result<Chosen<'a>> {
    let chosen = |toolchain, prefixes| Chosen {
        toolchain,
        prefixes,
        warning: None,
    };
    let Some(remembered) = old.source(machine) else {
        return Ok(chosen(default_toolchain(machine)?, Vec::new()));
    };
    let command = Command::bare(machine)?;
    remembered.require_platform(machine, command.platform())?;
    let prefixes = remembered.prefixes(machine);

    let mut named = command.request(machine)?;
    named.own_overlay = None;
    // Ignore variables that point into the overlay itself: they say nothing about its source.
    for part in parts_of(&mut named) {
        part.take_if(|part| old.is_part(machine, dir, &part.path));
    }
    let stored = follow_move(machine, dir, remembered.request(machine), &named);
    let is_other_root = names_other_root(machine, &named, &stored);
    let wanted = toolchain_for(machine, laid_over(named.clone(), &stored, is_other_root));
    if wish == Wish::Switch {
        let keeps_prefixes = !is_other_root || is_gone(machine, &stored);
        let prefixes = if keeps_prefixes { prefixes } else { Vec::new() };
        return Ok(chosen(wanted?, prefixes));
    }

    let kept = toolchain_for(machine, stored.clone())?;
    if !is_gone(machine, &stored) {
        require_own_compiler(&*kept)?;
    }
    let differences = match wanted {
        Ok(wanted) => kept.parts().differences(machine, &wanted.parts()),
        Err(error) => vec![error.message],
    };
    if differences.is_empty() {
        return Ok(chosen(kept, prefixes));
    }
    let is_left_over = wish == Wish::Keep || is_of_our_file(machine, &named);
    if is_gone(machine, &stored) {
        let error =
            Diagnostic::new("the overlay's install is gone, and the variables name another");
        return Err(error
            .notes(differences)
            .fix("to take that one, add --switch"));
    }
    if !is_left_over {
        return Err(cannot_tell(machine, named).notes(differences));
    }
    let warning =
        Diagnostic::new("the overlay keeps its install, although the variables name another");
    Ok(Chosen {
        warning: Some(warning.notes(differences).fix("to change it, add --switch")),
        ..chosen(kept, prefixes)
    })
}

fn parts_of(request: &mut Request) -> [&mut Option<Sourced>; 6] {
    [
        &mut request.rocm,
        &mut request.hip,
        &mut request.library,
        &mut request.clang,
        &mut request.bitcode,
        &mut request.toolkit,
    ]
}

fn hip_root(request: &Request) -> Option<&Path> {
    let root = request.hip.as_ref().or(request.rocm.as_ref());
    root.map(|it| &it.path)
}

fn is_gone(machine: &dyn Machine, request: &Request) -> bool {
    hip_root(request).is_some_and(|it| !machine.is_dir(it))
}

/// A missing install counts as moved if the variables name an install of exactly the same version.
fn follow_move(machine: &dyn Machine, dir: &Path, mut stored: Request, named: &Request) -> Request {
    let version =
        |root: &Path| own_version(machine, root).map(|it| (it.release(), it.patch.unwrap_or(0)));
    let has_same_version = |root: &Path| version(root).is_some() && version(root) == version(dir);
    let is_successor = |root: &Path| !is_overlay(machine, root) && has_same_version(root);
    if !is_gone(machine, &stored) || !hip_root(named).is_some_and(is_successor) {
        return stored;
    }
    for part in parts_of(&mut stored) {
        part.take_if(|part| !machine.exists(&part.path));
    }
    Request {
        rocm: stored.rocm.or(named.rocm.clone()),
        hip: named.hip.clone(),
        ..stored
    }
}

fn names_other_root(machine: &dyn Machine, named: &Request, stored: &Request) -> bool {
    match (hip_root(named), hip_root(stored)) {
        (Some(named), Some(stored)) => !has_same_headers(machine, named, stored),
        _ => named.wanted_version.is_some(),
    }
}

/// The parts that are named, and the remembered ones for the rest.
fn laid_over(mut named: Request, stored: &Request, is_other_root: bool) -> Request {
    // A toolkit is no part of a root, so it stays when another root is named.
    named.toolkit = named.toolkit.or(stored.toolkit.clone());
    if !is_other_root {
        let mut stored = stored.clone();
        for (part, remembered) in parts_of(&mut named).into_iter().zip(parts_of(&mut stored)) {
            *part = part.take().or(remembered.take());
        }
    }
    named
}

/// Whether the root was set by another overlay's activation file, or by the output of `hipshim env`.
fn is_of_our_file(machine: &dyn Machine, named: &Request) -> bool {
    let is_ours = |it: &Sourced| machine.settings().is_pinned || is_overlay(machine, &it.path);
    named.rocm.as_ref().is_some_and(is_ours)
}

/// Fails if detection fell back to `PATH`. The manifest records the compiler's directory even if it
/// first came from `PATH`, so a fallback means that the overlay's compiler is gone.
fn require_own_compiler(toolchain: &dyn Toolchain) -> Result<()> {
    let clang = toolchain.clang().ok().flatten();
    let Some(found) = clang.filter(|it| it.program.origin.is(Guess::SearchPath)) else {
        return Ok(());
    };
    let error = Diagnostic::new("the overlay's install no longer has a compiler");
    Err(error
        .note(format!("this shell has {}", found.program))
        .fix("to take that one, or one that HIP_CLANG_PATH names, add --switch"))
}

fn cannot_tell(machine: &dyn Machine, mut named: Request) -> Diagnostic {
    let os = machine.os();
    let has_version = named.wanted_version.is_some();
    let parts = parts_of(&mut named).into_iter().flatten();
    let mut withdrawals: IndexSet<String> =
        parts.map(|it| advice::withdraw(os, &it.origin)).collect();
    withdrawals.extend(has_version.then(|| os.unset_command(vars::HIPSHIM_VERSION)));
    let withdrawals = Vec::from_iter(withdrawals).join("; ");
    Diagnostic::new(
        "this shell's variables would change the overlay's install, so nothing was done",
    )
    .fix(format!(
        "to change it, add --switch; to keep it, first: {withdrawals}"
    ))
}
