//! Puts the parts of an install together.

use super::bitcode::Bitcode;
use super::request::Request;
use super::{compiler, failure, libraries, wanted_version};
use crate::base::advice;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::origin::{Guess, Sourced};
use crate::base::overlay;
use crate::base::rejected::RejectedCandidates;
use crate::clang::program::Clang;
use crate::hip::find::{self, Found};
use crate::hip::own_overlay;
use crate::hip::root::Hip;
use crate::hip::runtime::Runtime;
use crate::hip::version::Version;

/// Each part is a `Result` of its own: a missing part is only an error for a command that needs it.
pub struct Install {
    pub request: Request,
    /// The ROCm root that was named or discovered.
    pub rocm: Option<Sourced>,
    pub hip: Result<Hip>,
    pub clang: Result<Clang>,
    pub bitcode: Result<Bitcode>,
    pub rejected: RejectedCandidates,
    /// The compiler that the candidates were derived from, if settings chose it.
    named_clang: Option<Clang>,
}

impl Install {
    /// Fails only when `HIPSHIM_VERSION` cannot be met.
    pub fn detect(machine: &dyn Machine, mut request: Request) -> Result<Self> {
        if !request.ignores_own_overlay {
            adopt_overlay(machine, &mut request);
        }
        wanted_version::apply(machine, &mut request)?;
        let mut rejected = RejectedCandidates::default();

        // A compiler that the settings lead to comes first, since it suggests places for HIP.
        let named = compiler::by_settings(machine, &request, &mut rejected);
        let named_clang = named.chosen().cloned();
        let search = request.search(machine, named_clang.clone());
        let Found { rocm, hip } = find::find(
            &search,
            request.hip.as_ref(),
            request.rocm.as_ref(),
            &mut rejected,
        );

        let libraries = libraries::Finder {
            search: &search,
            request: &request,
            rocm: rocm.as_ref(),
        };
        let (clang, guide) = compiler::settle(named, &libraries, &mut rejected);
        let found = libraries.find(clang.as_ref().ok(), guide, &mut rejected);
        let bitcode = found.and_then(|bitcode| check_readable(machine, &clang, bitcode));

        Ok(Self {
            request,
            rocm,
            hip,
            clang,
            bitcode,
            rejected,
            named_clang,
        })
    }

    /// The ROCm candidates, in the order in which they are tried.
    pub fn candidates(&self, machine: &dyn Machine) -> Vec<Sourced> {
        if let Some(named) = &self.request.rocm {
            return vec![named.clone()];
        }
        let search = self.request.search(machine, self.named_clang.clone());
        search.candidates().collect()
    }

    /// The root to report as `ROCM_PATH`. HIP's stands in when only that is known.
    pub fn root(&self) -> Result<&Sourced> {
        match &self.rocm {
            Some(root) => Ok(root),
            None => Ok(&self.hip()?.root),
        }
    }

    pub fn hip(&self) -> Result<&Hip> {
        self.hip.as_ref().map_err(Clone::clone)
    }

    pub fn clang(&self) -> Result<&Clang> {
        self.clang.as_ref().map_err(Clone::clone)
    }

    pub fn bitcode(&self) -> Result<&Bitcode> {
        self.bitcode.as_ref().map_err(Clone::clone)
    }

    pub fn runtime(&self, machine: &dyn Machine) -> Result<Runtime> {
        let Some(dir) = &self.request.library else {
            return Ok(Runtime::in_root(machine, &self.hip()?.root));
        };
        advice::require_dir(machine, "HIP runtime library", dir)?;
        Ok(Runtime::in_dir(machine, dir))
    }

    /// Whether the loader and the compilers find this install with no help.
    pub fn is_system_wide(&self) -> bool {
        let is_in_system = |hip: &Hip| hip.root.path.is_system_prefix();
        self.request.library.is_none() && self.hip.as_ref().is_ok_and(is_in_system)
    }

    /// The version that clang is told.
    pub fn version(&self) -> Option<&Version> {
        let declared = self.request.declared_version.as_ref();
        declared.or(self.installed_version())
    }

    pub fn installed_version(&self) -> Option<&Version> {
        self.hip.as_ref().ok()?.version.as_ref()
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

fn adopt_overlay(machine: &dyn Machine, request: &mut Request) {
    let Some(root) = own_overlay::find(machine) else {
        return;
    };
    let is_superseded = |named: &mut Sourced| own_overlay::supersedes(machine, &root, named);
    request.hip.take_if(is_superseded);
    request.rocm.take_if(is_superseded);
    if request.rocm.is_none() && request.wanted_version.is_none() {
        // Found through the root, the same compiler is known by the overlay's stand-ins.
        let real_tools = root.join(overlay::COMPILER_PREFIX).join("bin");
        request
            .clang
            .take_if(|named| machine.same_file(&named.path, &real_tools));
        request.rocm = Some(Sourced::guess(root, Guess::OwnOverlay));
    }
}
