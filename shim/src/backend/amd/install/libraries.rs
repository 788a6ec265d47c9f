//! Chooses the device libraries for a compiler.
//!
//! The *guide* is the set that the compiler was chosen to fit. It wins unless a named root or the
//! compiler's own directories have a better one.

use super::bitcode::{self, Bitcode};
use super::failure;
use crate::backend::install::Request;
use crate::base::Result;
use crate::clang::program::Clang;
use crate::hip::candidates::RootSearch;
use crate::hip::rejected::{Part, Reason, RejectedCandidates};
use crate::machine::{Machine, Sourced, advice};

const PART: &str = "ROCm device library";

/// What the search for device libraries depends on.
pub(super) struct Finder<'a> {
    pub search: &'a RootSearch<'a>,
    pub request: &'a Request,
    /// The ROCm root that was named or discovered.
    pub rocm: Option<&'a Sourced>,
}

/// The set in the named directory, else the first in the named ROCm root.
pub(super) fn named(machine: &dyn Machine, request: &Request) -> Option<Bitcode> {
    match &request.bitcode {
        Some(dir) => Bitcode::at(machine, dir.clone()),
        None => Bitcode::first_in(machine, request.rocm.as_ref()?),
    }
}

impl Finder<'_> {
    pub(super) fn find(
        &self,
        clang: Option<&Clang>,
        guide: Option<Bitcode>,
        rejected: &mut RejectedCandidates,
    ) -> Result<Bitcode> {
        let machine = self.search.machine;
        if let Some(dir) = &self.request.bitcode {
            advice::require_dir(machine, PART, dir)?;
            let fault = format!("has no {}", bitcode::MARKER);
            return guide.ok_or_else(|| advice::wrong_path(machine.os(), PART, dir, &fault));
        }
        if let Some(root) = &self.request.rocm {
            advice::require_dir(machine, PART, root)?;
            let exact_guide = guide.clone().filter(|guide| is_exact(guide, clang));
            if let Some(found) = exact_guide.or_else(|| best_in(machine, root, clang, rejected)) {
                return Ok(found);
            }
        }
        if let Some(found) = clang.and_then(|clang| with_clang(machine, clang, rejected)) {
            return Ok(found);
        }

        // Libraries that clang cannot read are returned, not skipped: the next candidate root would
        // give those of another release.
        let Some(found) = guide.or_else(|| self.discover(rejected)) else {
            return Err(failure::no_bitcode(
                machine,
                rejected,
                self.request.rocm.as_ref(),
            ));
        };
        let better = match found.dir.container() {
            Some(root) if !is_exact(&found, clang) => best_in(machine, root, clang, rejected),
            _ => None,
        };
        Ok(better.unwrap_or(found))
    }

    /// The set of the root that gave HIP, else of the first candidate, else of the named HIP root.
    pub(super) fn discover(&self, rejected: &mut RejectedCandidates) -> Option<Bitcode> {
        let machine = self.search.machine;
        let may_search = self.request.rocm.is_none();
        let candidates = may_search
            .then(|| self.search.candidates())
            .into_iter()
            .flatten();
        let roots = self
            .rocm
            .cloned()
            .into_iter()
            .chain(candidates)
            .chain(self.request.hip.clone());
        for root in roots {
            if !machine.is_dir(&root.path) {
                rejected.reject(Part::Bitcode, &root, Reason::NoDir);
            } else if let Some(found) = Bitcode::first_in(machine, &root) {
                return Some(found);
            } else {
                rejected.reject(Part::Bitcode, &root, Reason::NoBitcode);
            }
        }
        None
    }
}

/// Whether this clang's own LLVM wrote the set.
fn is_exact(bitcode: &Bitcode, clang: Option<&Clang>) -> bool {
    clang.is_none_or(|clang| clang.major == bitcode.llvm)
}

/// The set in a root that this clang's LLVM wrote, else the first that it reads.
fn best_in(
    machine: &dyn Machine,
    root: &Sourced,
    clang: Option<&Clang>,
    rejected: &mut RejectedCandidates,
) -> Option<Bitcode> {
    let mut readable = None;
    for bitcode in Bitcode::all_in(machine, root) {
        if is_exact(&bitcode, clang) {
            return Some(bitcode);
        }
        if clang.is_none_or(|clang| bitcode.is_readable_by(clang)) {
            readable.get_or_insert(bitcode);
        } else {
            rejected.reject(Part::Bitcode, &bitcode.dir, Reason::BitcodeTooNew);
        }
    }
    readable
}

fn with_clang(
    machine: &dyn Machine,
    clang: &Clang,
    rejected: &mut RejectedCandidates,
) -> Option<Bitcode> {
    let found = Bitcode::all_with(machine, clang).find(|it| it.is_readable_by(clang));
    if found.is_none() {
        rejected.reject(Part::Bitcode, &clang.program, Reason::NoBitcodeWithClang);
    }
    found
}
