//! Finds the parts of a ROCm install. `docs/detection.md` states the order.
//!
//! Each part is a `Result` of its own: a missing part is only an error for a command that needs it.

pub mod bitcode;
mod failure;
pub mod inventory;
pub mod mismatch;
mod pairing;
pub mod producer;
pub mod request;
#[cfg(test)]
mod tests;

use super::invocation::Invocation;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::origin::Guess;
use crate::base::origin::{Origin, Sourced};
use crate::clang::program::Clang;
use crate::cmdline::arg::Source;
use crate::hip::candidates::{self, Search};
use crate::hip::root::{Hip, Runtime};
use crate::hip::version::Version;
use bitcode::Bitcode;
use pairing::Pairing;
use request::Request;

/// The file that marks a folder made by `hipshim overlay`.
pub const OVERLAY_MANIFEST: &str = "share/hipshim/overlay.json";

/// A candidate that was looked at and not taken.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub part: Part,
    pub candidate: Sourced,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Hip,
    Bitcode,
    Clang,
}

#[derive(Default)]
pub struct Trail(pub Vec<Rejection>);

impl Trail {
    fn reject(&mut self, part: Part, candidate: &Sourced, reason: impl Into<String>) {
        if !self
            .0
            .iter()
            .any(|known| known.part == part && known.candidate.path == candidate.path)
        {
            self.0.push(Rejection {
                part,
                candidate: candidate.clone(),
                reason: reason.into(),
            });
        }
    }
}

pub struct Install {
    pub request: Request,
    /// The ROCm root that was named or discovered.
    pub rocm: Option<Sourced>,
    pub hip: Result<Hip>,
    pub clang: Result<Clang>,
    pub bitcode: Result<Bitcode>,
    pub trail: Trail,
    /// The compiler that the candidates were derived from, if settings chose it.
    early_clang: Option<Clang>,
}

impl Install {
    pub fn for_call(machine: &dyn Machine, call: &Invocation) -> Result<Self> {
        Self::detect(machine, Request::read(machine, call)?)
    }

    /// The install that a `hipcc` with no path flags would use.
    pub fn from_environment(machine: &dyn Machine) -> Result<Self> {
        Self::detect(machine, Request::from_environment(machine)?)
    }

    /// Fails only when `HIPSHIM_VERSION` cannot be met.
    pub fn detect(machine: &dyn Machine, mut request: Request) -> Result<Self> {
        adopt_overlay(machine, &mut request);
        inventory::apply_wanted_version(machine, &mut request)?;

        let mut trail = Trail::default();
        let mut pairing = Pairing::new(machine, &request, &mut trail);
        let named_clang = pairing.named_clang();
        let early_clang = named_clang.clone().and_then(Result::ok);
        let search = Search {
            machine,
            request: &request,
            clang: early_clang.as_ref(),
        };

        let (rocm, hip) = find_hip(&search, pairing.trail);
        let (clang, bitcode) = pairing.finish(&search, named_clang, rocm.as_ref());
        Ok(Self {
            request,
            rocm,
            hip,
            clang,
            bitcode,
            trail,
            early_clang,
        })
    }

    /// The ROCm candidates, in the order in which they are tried.
    pub fn candidates(&self, machine: &dyn Machine) -> Vec<Sourced> {
        match &self.request.rocm {
            Some(named) => vec![named.clone()],
            None => Search {
                machine,
                request: &self.request,
                clang: self.early_clang.as_ref(),
            }
            .candidates()
            .collect(),
        }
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
        let Some(folder) = &self.request.library else {
            return Ok(self.hip()?.runtime(machine));
        };
        crate::base::advice::require_folder(machine, "HIP runtime library", folder)?;
        let found = Runtime::first_in(machine, std::slice::from_ref(folder));
        Ok(found.unwrap_or_else(|| Runtime {
            folder: folder.clone(),
            file: None,
        }))
    }

    /// Whether the loader and the compilers find this install with no help.
    pub fn is_system_wide(&self) -> bool {
        self.request.library.is_none()
            && self
                .hip
                .as_ref()
                .is_ok_and(|hip| hip.root.path.is_system_prefix())
    }

    /// The version that clang is told.
    pub fn version(&self) -> Option<&Version> {
        self.request
            .declared_version
            .as_ref()
            .or(self.installed_version())
    }

    pub fn installed_version(&self) -> Option<&Version> {
        self.hip.as_ref().ok()?.version.as_ref()
    }
}

/// Programs in an overlay take it as their root. It also replaces a variable's root when it was made
/// from that root, so that a loaded Spack module does not split it up again.
fn adopt_overlay(machine: &dyn Machine, request: &mut Request) {
    let Some(root) =
        candidates::own_root(machine).filter(|root| machine.is_file(&root.join(OVERLAY_MANIFEST)))
    else {
        return;
    };
    let overlay = Sourced::guess(root, Guess::OwnOverlay);
    let headers = |root: &Sourced| root.path.join("include/hip");
    let is_superseded = |named: &mut Sourced| {
        !matches!(
            named.origin,
            Origin::Flag(_, Source::CommandLine | Source::ResponseFile(_))
        ) && machine.same_file(&headers(named), &headers(&overlay))
    };
    request.hip.take_if(is_superseded);
    request.rocm.take_if(is_superseded);
    if request.wanted_version.is_none() {
        request.rocm.get_or_insert(overlay);
    }
}

/// The ROCm root and the HIP install.
fn find_hip(search: &Search, trail: &mut Trail) -> (Option<Sourced>, Result<Hip>) {
    let (machine, request) = (search.machine, search.request);
    if let Some(root) = &request.hip {
        return (
            request.rocm.clone(),
            failure::check_named_hip(machine, root).map(|()| Hip::named(machine, root.clone())),
        );
    }
    if let Some(root) = &request.rocm {
        let open = |()| Hip::in_named_root(machine, root);
        return (
            Some(root.clone()),
            failure::check_named_hip(machine, root).map(open),
        );
    }
    for root in search.candidates() {
        if !machine.is_folder(&root.path) {
            trail.reject(Part::Hip, &root, "no such folder");
        } else if let Some(hip) = Hip::in_root(machine, &root) {
            return match failure::check_unambiguous(machine, &root) {
                Ok(()) => (Some(root), Ok(hip)),
                Err(error) => (None, Err(error)),
            };
        } else {
            trail.reject(Part::Hip, &root, "no valid HIP version file");
        }
    }
    (None, Err(failure::no_hip(machine, trail)))
}
