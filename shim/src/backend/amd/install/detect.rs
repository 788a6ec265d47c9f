//! Puts the parts of an install together.

use std::ops::Deref;

use super::bitcode::Bitcode;
use super::compiler::ClangSearch;
use super::{failure, libraries, request, wanted_version};
use crate::backend::install::{HipInstall, Request};
use crate::base::Result;
use crate::clang::program::Clang;
use crate::hip::rejected::RejectedCandidates;
use crate::hip::root::Hip;
use crate::hip::runtime::Runtime;
use crate::hip::watch;
use crate::machine::{Machine, Sourced, advice};

/// HIP, with a clang and device libraries.
pub(crate) struct Install {
    shared: HipInstall,
    pub clang: Result<Clang>,
    pub bitcode: Result<Bitcode>,
    /// The compiler that the settings chose, if any. Candidate roots are derived from its location.
    named_clang: Option<Clang>,
}

impl Deref for Install {
    type Target = HipInstall;

    fn deref(&self) -> &HipInstall {
        &self.shared
    }
}

impl Install {
    /// Fails only when `HIPSHIM_VERSION` cannot be met.
    pub(crate) fn detect(machine: &dyn Machine, mut request: Request) -> Result<Self> {
        request.adopt_overlay(machine);
        request.choose_version(
            machine,
            request::inventory,
            wanted_version::check_named_parts,
        )?;
        let mut rejected = RejectedCandidates::default();

        // A compiler that the settings lead to comes first, since it suggests places for HIP.
        let mut compiler = ClangSearch::new(machine, &request);
        let named = compiler.by_settings(&request, &mut rejected);
        let named_clang = named.clone().and_then(Result::ok);
        let search = request.search(machine, named_clang.clone());
        let mut shared = HipInstall::find(request, &search, rejected);

        let libraries = libraries::Finder {
            search: &search,
            request: &shared.request,
            rocm: shared.rocm.as_ref(),
        };
        let clang = named.unwrap_or_else(|| compiler.discover(&libraries, &mut shared.rejected));
        let found = libraries.find(clang.as_ref().ok(), compiler.guide, &mut shared.rejected);
        let bitcode = found.and_then(|bitcode| check_readable(machine, &clang, bitcode));
        Ok(Self {
            shared,
            clang,
            bitcode,
            named_clang,
        })
    }

    pub(crate) fn candidates(&self, machine: &dyn Machine) -> Vec<Sourced> {
        let search = self.request.search(machine, self.named_clang.clone());
        self.request.candidates(&search)
    }

    pub(crate) fn clang(&self) -> Result<&Clang> {
        self.clang.as_ref().map_err(Clone::clone)
    }

    pub(crate) fn bitcode(&self) -> Result<&Bitcode> {
        self.bitcode.as_ref().map_err(Clone::clone)
    }

    pub(crate) fn runtime(&self, machine: &dyn Machine) -> Result<Runtime> {
        let Some(dir) = &self.request.library else {
            return Ok(Runtime::in_root(machine, &self.hip()?.root));
        };
        advice::require_dir(machine, "HIP runtime library", dir)?;
        // A link needs no headers, but an overlay that is out of date would give it the wrong libraries.
        if self.hip.is_err() {
            watch::check(machine, &dir.path.parent())?;
        }
        Ok(Runtime::in_dir(machine, dir))
    }

    /// Whether the loader and the compilers find this install with no help.
    pub(crate) fn is_system_wide(&self) -> bool {
        let is_in_system = |hip: &Hip| hip.root.path.is_system_prefix();
        self.request.library.is_none() && self.hip.as_ref().is_ok_and(is_in_system)
    }
}

fn check_readable(
    machine: &dyn Machine,
    clang: &Result<Clang>,
    bitcode: Bitcode,
) -> Result<Bitcode> {
    match clang {
        Ok(clang) if !bitcode.is_readable_by(clang) => {
            Err(failure::unreadable(machine.os(), clang, &bitcode))
        }
        _ => Ok(bitcode),
    }
}
