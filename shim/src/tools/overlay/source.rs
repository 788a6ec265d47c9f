//! The install that an overlay is made from, and how a refresh finds it again.

use serde::{Deserialize, Serialize};

use crate::backend::install::{HipInstall, Request};
use crate::backend::interface::Platform;
use crate::backend::vendor::Command;
use crate::base::{Diagnostic, Path, Result};
use crate::hip::root::{has_same_headers, own_version};
use crate::machine::stored_path::StoredPath;
use crate::machine::{Guess, Machine, Sourced, advice, vars};
use crate::tools::toolchain::Toolchain;
use crate::tools::toolchain::vendor::{default_toolchain, platform_of};

/// The fewest directories that lead detection to the install.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Source {
    pub rocm: Option<StoredPath>,
    pub hip: Option<StoredPath>,
    pub library: Option<StoredPath>,
    pub clang: Option<StoredPath>,
    pub bitcode: Option<StoredPath>,
    #[serde(default, rename = "cuda", skip_serializing_if = "Option::is_none")]
    pub toolkit: Option<StoredPath>,
    /// Further prefixes that are linked in, such as Spack's for HIP's dependencies.
    pub prefixes: Vec<StoredPath>,
}

/// The install to make an overlay from.
pub(super) struct Detected<'a> {
    pub toolchain: Box<dyn Toolchain + 'a>,
    /// Those that were gathered with that install.
    pub prefixes: Vec<Path>,
    /// The variables are another install's, so they offer no prefix.
    pub ignores_variables: bool,
    /// Says that the variables have named another install, and what came of that.
    pub warning: Option<Diagnostic>,
}

/// A root that the settings name wins over the remembered one. Settings that lead into the overlay
/// itself, as those of its own module do, say nothing about its source.
///
/// One that `is_a_sites` keeps an install that is still there, since its admin may have any module loaded.
pub(super) fn detect<'a>(
    machine: &'a dyn Machine,
    remembered: Option<Source>,
    is_a_sites: bool,
    is_own_part: &dyn Fn(&Path) -> bool,
) -> Result<Detected<'a>> {
    let found = |toolchain, prefixes, warning| Detected {
        toolchain,
        prefixes,
        ignores_variables: false,
        warning,
    };
    let Some(remembered) = remembered else {
        return Ok(found(default_toolchain(machine)?, Vec::new(), None));
    };
    let command = Command::bare(machine)?;
    remembered.require_platform(machine, command.platform())?;
    let stored = remembered.request(machine);
    let prefixes = remembered.prefixes(machine);

    let mut named = command.request(machine)?;
    named.own_overlay = None;
    for part in [
        &mut named.rocm,
        &mut named.hip,
        &mut named.library,
        &mut named.clang,
        &mut named.bitcode,
        &mut named.toolkit,
    ] {
        part.take_if(|part| is_own_part(&part.path));
    }
    // A toolkit is no part of a root, so it stays when another root is named.
    named.toolkit = named.toolkit.or(stored.toolkit.clone());
    if named.rocm.is_some() || named.hip.is_some() || named.wanted_version.is_some() {
        let toolchain = command.toolchain_for(machine, named.clone())?;
        if !is_own_part(&toolchain.install().root()?.path) {
            let new = toolchain.install().hip()?.root.path.clone();
            let old = stored.hip.as_ref().or(stored.rocm.as_ref());
            let is_other =
                |old: &Path| machine.is_dir(old) && !has_same_headers(machine, old, &new);
            let Some(old) = old.map(|it| it.path.clone()).filter(is_other) else {
                return Ok(found(toolchain, prefixes, None));
            };
            if is_a_sites || machine.settings().is_pinned {
                let toolchain = toolchain_for(machine, stored)?;
                return Ok(Detected {
                    ignores_variables: true,
                    ..found(toolchain, prefixes, Some(kept(&old, &new)))
                });
            }
            let warning = changed(&old, &new, &prefixes);
            return Ok(found(toolchain, Vec::new(), Some(warning)));
        }
    }

    let request = Request {
        library: named.library.or(stored.library),
        clang: named.clang.or(stored.clang),
        bitcode: named.bitcode.or(stored.bitcode),
        toolkit: named.toolkit,
        ..stored
    };
    Ok(found(toolchain_for(machine, request)?, prefixes, None))
}

/// That of a `hipcc` with no arguments, with the install that these parts lead to.
pub(super) fn toolchain_for(
    machine: &dyn Machine,
    parts: Request,
) -> Result<Box<dyn Toolchain + '_>> {
    Command::bare(machine)?.toolchain_for(machine, parts)
}

fn kept(old: &Path, named: &Path) -> Diagnostic {
    Diagnostic::new(format!(
        "the overlay keeps its install '{old}', although the variables name '{named}'"
    ))
    .fix("to change it, unload every module, and run hipshim setup with ROCM_PATH")
}

fn changed(old: &Path, new: &Path, prefixes: &[Path]) -> Diagnostic {
    Diagnostic::new(format!(
        "the overlay was made from '{old}', and is now made from '{new}'"
    ))
    .notes(
        prefixes
            .iter()
            .map(|it| format!("it no longer gathers '{it}'")),
    )
}

/// An overlay links the libraries of both roots, which a compile alone would not mix.
pub(super) fn check_one_release(machine: &dyn Machine, install: &HipInstall) -> Result<()> {
    let (root, hip) = (install.root()?, install.hip()?);
    let (Some(theirs), Some(ours)) = (own_version(machine, &root.path), &hip.version) else {
        return Ok(());
    };
    let is_accepted =
        hip.root.origin.is_guess() || !machine.settings().warns_of_mismatch.clone()?;
    if theirs.release() == ours.release() || is_accepted {
        return Ok(());
    }
    let withdrawal = advice::withdraw(machine.os(), &hip.root.origin);
    Err(Diagnostic::new("the overlay would mix two ROCm releases")
        .note(format!("HIP {ours} is {}", hip.root))
        .note(format!("the root has HIP {theirs}: {root}"))
        .fix(format!(
            "unload the other's module, or {withdrawal}; HIPSHIM_MISMATCH=ignore accepts the mix"
        )))
}

impl Source {
    pub(super) fn of(
        machine: &dyn Machine,
        toolchain: &dyn Toolchain,
        prefixes: &[Path],
    ) -> Result<Self> {
        let source = toolchain.source()?;
        let store = |part: Option<Sourced>| Some(StoredPath::from(&part?.path));
        Ok(Self {
            rocm: store(source.rocm),
            hip: store(source.hip),
            library: store(source.library),
            clang: store(source.clang),
            bitcode: store(source.bitcode),
            toolkit: store(source.toolkit),
            prefixes: prefixes
                .iter()
                .map(|it| (&machine.absolute(it)).into())
                .collect(),
        })
    }

    pub(super) fn prefixes(&self, machine: &dyn Machine) -> Vec<Path> {
        self.prefixes.iter().map(|it| it.to_path(machine)).collect()
    }

    pub(super) fn request(&self, machine: &dyn Machine) -> Request {
        let named = |part: &Option<StoredPath>| {
            Some(Sourced::guess(
                part.as_ref()?.to_path(machine),
                Guess::OverlaySource,
            ))
        };
        Request {
            rocm: named(&self.rocm),
            hip: named(&self.hip),
            library: named(&self.library),
            clang: named(&self.clang),
            bitcode: named(&self.bitcode),
            toolkit: named(&self.toolkit),
            ..Request::default()
        }
    }

    /// A refresh in the wrong shell must not turn a team's overlay into another vendor's.
    fn require_platform(&self, machine: &dyn Machine, chosen: &Platform) -> Result<()> {
        let (own, chosen) = (platform_of(&self.request(machine)), chosen.name);
        if own == chosen {
            return Ok(());
        }
        let switch = machine.os().set_command(vars::HIP_PLATFORM, own.as_bytes());
        let message = format!("that overlay is for {own}, and HIP_PLATFORM is {chosen}");
        Err(Diagnostic::new(message).fix(format!("name a new directory, or {switch}")))
    }
}
