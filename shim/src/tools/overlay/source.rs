//! The install that an overlay is made from, as its manifest remembers it.

use serde::{Deserialize, Serialize};

use crate::backend::install::{HipInstall, Request};
use crate::backend::interface::Platform;
use crate::backend::vendor::Command;
use crate::base::{Diagnostic, Path, Result};
use crate::hip::root::own_version;
use crate::machine::stored_path::StoredPath;
use crate::machine::{Guess, Machine, Sourced, advice, vars};
use crate::tools::toolchain::Toolchain;
use crate::tools::toolchain::vendor::platform_of;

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

/// The toolchain of a `hipcc` with no arguments, for the install that `parts` name.
pub(super) fn toolchain_for(
    machine: &dyn Machine,
    parts: Request,
) -> Result<Box<dyn Toolchain + '_>> {
    Command::bare(machine)?.toolchain_for(machine, parts)
}

/// Refuses a ROCm root and a HIP root of different releases. Unlike a compile, an overlay would mix
/// their libraries.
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
    pub(super) fn require_platform(&self, machine: &dyn Machine, chosen: &Platform) -> Result<()> {
        let (own, chosen) = (platform_of(&self.request(machine)), chosen.name);
        if own == chosen {
            return Ok(());
        }
        let switch = machine.os().set_command(vars::HIP_PLATFORM, own.as_bytes());
        let message = format!("that overlay is for {own}, and HIP_PLATFORM is {chosen}");
        Err(Diagnostic::new(message).fix(format!("name a new directory, or {switch}")))
    }
}
