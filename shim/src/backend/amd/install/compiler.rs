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

/// How far the user's settings alone decide the compiler.
pub enum BySettings {
    Decided {
        clang: Result<Clang>,
        guide: Option<Bitcode>,
    },
    Open {
        guide: Option<Bitcode>,
        too_old: Vec<Clang>,
    },
}

/// Somewhere to look for a compiler.
enum Place<'a> {
    Root(&'a Sourced),
    SearchPath,
}

/// A compiler that was found, before it is judged.
struct Candidate {
    clang: Clang,
    is_hipshim: bool,
}

/// The compiler that fits best, and why others do not.
#[derive(Default)]
struct Choice {
    best: Option<Clang>,
    rejected: Vec<(Clang, Reason)>,
}

impl BySettings {
    pub fn chosen(&self) -> Option<&Clang> {
        match self {
            Self::Decided { clang, .. } => clang.as_ref().ok(),
            Self::Open { .. } => None,
        }
    }
}

/// `HIP_CLANG_PATH`, else a clang in the named ROCm root, else one in the named HIP root.
pub fn by_settings(
    machine: &dyn Machine,
    request: &Request,
    rejected: &mut RejectedCandidates,
) -> BySettings {
    let guide = libraries::named(machine, request);
    if let Some(clang) = request.settled_clang.clone() {
        return BySettings::Decided {
            clang: Ok(clang),
            guide,
        };
    }
    if let Some(dir) = &request.clang {
        let clang = in_named_dir(machine, dir, wanted_major(&guide), rejected);
        return BySettings::Decided { clang, guide };
    }

    let mut roots = Vec::new();
    if let Some(root) = &request.rocm {
        roots.push((root, guide.clone()));
    }
    if let Some(root) = &request.hip {
        // Named alone, HIP's root gives the device libraries too.
        let own_guide = if request.names_no_libraries() {
            Bitcode::first_in(machine, root)
        } else {
            guide.clone()
        };
        roots.push((root, own_guide));
    }
    let mut too_old = Vec::new();
    for (root, guide) in roots {
        let choice = look(machine, &Place::Root(root), wanted_major(&guide), rejected);
        if let Some(clang) = choice.best {
            return BySettings::Decided {
                clang: Ok(clang),
                guide,
            };
        }
        too_old.extend(choice.into_too_old());
    }
    BySettings::Open { guide, too_old }
}

/// The compiler and its guide. If the settings left it open, it is the one in the discovered root,
/// on `PATH`, or in the root of the device libraries.
pub fn settle(
    by_settings: BySettings,
    libraries: &libraries::Finder,
    rejected: &mut RejectedCandidates,
) -> (Result<Clang>, Option<Bitcode>) {
    let (machine, request) = (libraries.search.machine, libraries.request);
    let (mut guide, mut too_old) = match by_settings {
        BySettings::Decided { clang, guide } => return (clang, guide),
        BySettings::Open { guide, too_old } => (guide, too_old),
    };
    if request.names_no_libraries() {
        guide = libraries.discover(rejected);
    }
    let wanted = wanted_major(&guide);

    let discovered_root = libraries.rocm.filter(|_| request.rocm.is_none());
    let guides_root = guide.as_ref().and_then(|guide| guide.dir.container());
    let places = [
        discovered_root.map(Place::Root),
        Some(Place::SearchPath),
        guides_root.map(Place::Root),
    ];
    for place in places.iter().flatten() {
        let choice = look(machine, place, wanted, rejected);
        if let Some(clang) = choice.best {
            return (Ok(clang), guide);
        }
        too_old.extend(choice.into_too_old());
    }
    // It still serves commands that need no device libraries.
    let clang = newest(too_old).ok_or_else(|| failure::no_clang(machine, rejected, wanted));
    (clang, guide)
}

/// The nearest clang that can read bitcode of the wanted major. With no such major, the first.
fn choose(candidates: impl Iterator<Item = Candidate>, wanted: Option<u32>) -> Choice {
    let mut choice = Choice::default();
    let mut usable = Vec::new();
    for Candidate { clang, is_hipshim } in candidates {
        if is_hipshim {
            choice.rejected.push((clang, Reason::IsHipshim));
            continue;
        }
        let Some(bitcode_major) = wanted else {
            choice.best = Some(clang);
            return choice;
        };
        if clang.capabilities.reads_bitcode_of(wanted) {
            usable.push(clang);
        } else {
            choice
                .rejected
                .push((clang, Reason::ClangTooOld { bitcode_major }));
        }
    }
    let unknown_last = |clang: &Clang| clang.major.unwrap_or(u32::MAX);
    choice.best = usable.into_iter().min_by_key(unknown_last);
    choice
}

impl Choice {
    fn into_too_old(self) -> Vec<Clang> {
        let rejected = self.rejected.into_iter();
        let too_old = rejected.filter(|(_, reason)| matches!(reason, Reason::ClangTooOld { .. }));
        too_old.map(|(clang, _)| clang).collect()
    }
}

fn wanted_major(guide: &Option<Bitcode>) -> Option<u32> {
    guide.as_ref()?.llvm
}

/// The first of those with the highest major.
fn newest(clangs: Vec<Clang>) -> Option<Clang> {
    clangs.into_iter().rev().max_by_key(|clang| clang.major)
}

fn in_named_dir(
    machine: &dyn Machine,
    dir: &Sourced,
    wanted: Option<u32>,
    rejected: &mut RejectedCandidates,
) -> Result<Clang> {
    advice::require_dir(machine, "clang", dir)?;
    if let Some(clang) = Clang::plain_in(machine, dir) {
        if clang.is_hipshim(machine) {
            return Err(failure::is_ourselves(machine.os(), &clang));
        }
        return Ok(clang);
    }
    let mut choice = choose_in(machine, std::slice::from_ref(dir), wanted, rejected);
    let found = choice.best.take().or_else(|| newest(choice.into_too_old()));
    let fault = "has no clang++ or clang";
    found.ok_or_else(|| advice::wrong_path(machine.os(), "clang", dir, fault))
}

fn look(
    machine: &dyn Machine,
    place: &Place,
    wanted: Option<u32>,
    rejected: &mut RejectedCandidates,
) -> Choice {
    if let Some(clang) = at_a_glance(machine, place, wanted) {
        return Choice {
            best: Some(clang),
            rejected: Vec::new(),
        };
    }
    let dirs = match place {
        Place::Root(root) => dirs_in(machine, root, None),
        Place::SearchPath => Clang::search_path(machine),
    };
    let choice = choose_in(machine, &dirs, wanted, rejected);
    if let (None, Place::Root(root)) = (&choice.best, place) {
        rejected.reject(Part::Clang, root, Reason::NoUsableClang);
    }
    choice
}

/// A clang that none could beat, found without listing a directory. That keeps the usual start short.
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

fn choose_in(
    machine: &dyn Machine,
    dirs: &[Sourced],
    wanted: Option<u32>,
    rejected: &mut RejectedCandidates,
) -> Choice {
    let clangs = dirs.iter().flat_map(|it| Clang::all_in(machine, it));
    let candidates = clangs.map(|clang| Candidate {
        is_hipshim: clang.is_hipshim(machine),
        clang,
    });
    let choice = choose(candidates, wanted);
    for (clang, reason) in &choice.rejected {
        rejected.reject(Part::Clang, &clang.program, *reason);
    }
    choice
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
