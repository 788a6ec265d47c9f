//! Chooses clang. Bitcode needs an LLVM that can read it, so each place is searched with a *guide*:
//! the device libraries that a compiler from there would get.

use super::bitcode::Bitcode;
use super::{failure, libraries};
use crate::backend::install::Request;
use crate::base::Result;
use crate::clang::program::Clang;
use crate::hip::layout;
use crate::hip::rejected::{Part, Reason, RejectedCandidates};
use crate::machine::{Machine, Sourced, advice, pattern};

/// One search for a compiler, through all of its places.
pub(super) struct ClangSearch<'a> {
    machine: &'a dyn Machine,
    /// The device libraries that the search goes by. Once a compiler is chosen, they are its guide.
    pub guide: Option<Bitcode>,
    too_old: Vec<Clang>,
}

/// Somewhere to look for a compiler.
enum Place<'a> {
    Root(&'a Sourced),
    SearchPath,
}

impl<'a> ClangSearch<'a> {
    pub(super) fn new(machine: &'a dyn Machine, request: &Request) -> Self {
        Self {
            machine,
            guide: libraries::named(machine, request),
            too_old: Vec::new(),
        }
    }

    /// `HIP_CLANG_PATH`, else a clang in the named ROCm root, else one in the named HIP root. `None`
    /// if the settings leave it open.
    pub(super) fn by_settings(
        &mut self,
        request: &Request,
        rejected: &mut RejectedCandidates,
    ) -> Option<Result<Clang>> {
        if let Some(clang) = &request.settled_clang {
            return Some(Ok(clang.clone()));
        }
        if let Some(dir) = &request.clang {
            return Some(self.in_named_dir(dir, rejected));
        }
        if let Some(root) = &request.rocm
            && let Some(clang) = self.look(&Place::Root(root), rejected)
        {
            return Some(Ok(clang));
        }
        let root = request.hip.as_ref()?;
        // If no device libraries or ROCm root are named, HIP's root supplies the device libraries too.
        if request.names_no_libraries() {
            self.guide = Bitcode::first_in(self.machine, root);
        }
        self.look(&Place::Root(root), rejected).map(Ok)
    }

    /// Finds a clang in the discovered root, else on `PATH`, else in the root of the device libraries.
    pub(super) fn discover(
        &mut self,
        libraries: &libraries::Finder,
        rejected: &mut RejectedCandidates,
    ) -> Result<Clang> {
        let request = libraries.request;
        if request.names_no_libraries() {
            self.guide = libraries.discover(rejected);
        }
        let discovered_root = libraries.rocm.filter(|_| request.rocm.is_none());
        let guides_dir = self.guide.as_ref().map(|guide| guide.dir.clone());
        let guides_root = guides_dir.as_ref().and_then(Sourced::container);
        let places = [
            discovered_root.map(Place::Root),
            Some(Place::SearchPath),
            guides_root.map(Place::Root),
        ];
        let found = places
            .iter()
            .flatten()
            .find_map(|it| self.look(it, rejected));
        let clang = found.or_else(|| self.newest_of_too_old());
        clang.ok_or_else(|| failure::no_clang(self.machine, rejected, self.wanted_major()))
    }

    fn in_named_dir(&mut self, dir: &Sourced, rejected: &mut RejectedCandidates) -> Result<Clang> {
        let machine = self.machine;
        advice::require_dir(machine, "clang", dir)?;
        if let Some(clang) = Clang::plain_in(machine, dir) {
            if clang.is_hipshim(machine) {
                return Err(failure::is_ourselves(machine.os(), &clang));
            }
            return Ok(clang);
        }
        let found = self.choose(std::slice::from_ref(dir), rejected);
        let clang = found.or_else(|| self.newest_of_too_old());
        let fault = "has no clang++ or clang";
        clang.ok_or_else(|| advice::wrong_path(machine.os(), "clang", dir, fault))
    }

    fn look(&mut self, place: &Place, rejected: &mut RejectedCandidates) -> Option<Clang> {
        if let Some(clang) = at_a_glance(self.machine, place, self.wanted_major()) {
            return Some(clang);
        }
        let Place::Root(root) = place else {
            return self.choose(&Clang::search_path(self.machine), rejected);
        };
        let found = self.choose(&dirs_in(self.machine, root, None), rejected);
        if found.is_none() {
            rejected.reject(Part::Clang, root, Reason::NoUsableClang);
        }
        found
    }

    /// The oldest clang that can read the guide's bitcode. If the guide's LLVM is unknown, the first clang.
    fn choose(&mut self, dirs: &[Sourced], rejected: &mut RejectedCandidates) -> Option<Clang> {
        let (machine, wanted) = (self.machine, self.wanted_major());
        let mut usable = Vec::new();
        for clang in dirs.iter().flat_map(|it| Clang::all_in(machine, it)) {
            if clang.is_hipshim(machine) {
                rejected.reject(Part::Clang, &clang.program, Reason::IsHipshim);
                continue;
            }
            let Some(bitcode_major) = wanted else {
                return Some(clang);
            };
            if clang.capabilities.reads_bitcode_of(wanted) {
                usable.push(clang);
            } else {
                let reason = Reason::ClangTooOld { bitcode_major };
                rejected.reject(Part::Clang, &clang.program, reason);
                self.too_old.push(clang);
            }
        }
        let unknown_last = |clang: &Clang| clang.major.unwrap_or(u32::MAX);
        usable.into_iter().min_by_key(unknown_last)
    }

    fn wanted_major(&self) -> Option<u32> {
        self.guide.as_ref()?.llvm
    }

    /// The newest clang that is too old for the bitcode, and the first found on a tie. It can still
    /// run commands that need no device libraries.
    fn newest_of_too_old(&mut self) -> Option<Clang> {
        self.too_old.drain(..).rev().max_by_key(|clang| clang.major)
    }
}

/// A fast path for the usual start: finds the best possible clang without listing a directory.
fn at_a_glance(machine: &dyn Machine, place: &Place, wanted: Option<u32>) -> Option<Clang> {
    let (dirs, major) = match (place, wanted) {
        (Place::Root(root), Some(major)) => (dirs_in(machine, root, wanted), major),
        (Place::SearchPath, Some(major)) => (Clang::search_path(machine), major),
        (Place::Root(_), None) => return None,
        (Place::SearchPath, None) => return Clang::first_on_search_path(machine),
    };
    // The compiler that an install ships is right even if its version cannot be told.
    let trusts_unknown = matches!(place, Place::Root(_));
    let fits = |clang: &Clang| {
        let has_major = clang.major.map_or(trusts_unknown, |own| own == major);
        has_major && !clang.is_hipshim(machine)
    };
    dirs.iter().find_map(|dir| {
        let plain = Clang::plain_in(machine, dir).filter(fits);
        plain.or_else(|| Clang::numbered_in(machine, dir, major).filter(fits))
    })
}

/// The directories of a root that may hold a clang. With a major version, no directory is listed.
fn dirs_in(machine: &dyn Machine, root: &Sourced, major: Option<u32>) -> Vec<Sourced> {
    let mut paths = Vec::new();
    for place in layout::places(machine.os(), |layout| layout.clang) {
        match major {
            Some(major) => paths.push(pattern::with_version(&root.path, place, major)),
            None => paths.extend(pattern::expand(machine, &root.path, place)),
        }
    }
    paths.into_iter().map(|path| root.holding(path)).collect()
}
