//! Every HIP install that can be found.

use std::collections::HashSet;

use super::candidates::RootSearch;
use super::root::Hip;
use super::spack;
use crate::machine::{Guess, Machine, Sourced, pattern};

/// One install, and the ROCm root that it was found in.
pub(crate) struct FoundHip {
    pub root: Sourced,
    pub hip: Hip,
}

/// The named roots first, then the candidates. An install that is reached twice is listed once.
pub(crate) fn all(search: &RootSearch, named: Vec<Sourced>) -> Vec<FoundHip> {
    let machine = search.machine;
    let mut roots = named;
    roots.extend(search.candidates());
    roots.extend(spack_neighbours(machine, &roots));

    let mut entries: Vec<FoundHip> = Vec::new();
    let mut known = HashSet::new();
    for root in roots {
        let Some(hip) = hip_of(machine, &root) else {
            continue;
        };
        if known.insert(hip.identity(machine)) {
            entries.push(FoundHip { root, hip });
        }
    }
    entries
}

fn spack_neighbours(machine: &dyn Machine, roots: &[Sourced]) -> Vec<Sourced> {
    let mut neighbours = Vec::new();
    let mut stores = HashSet::new();
    for root in roots {
        let store = root.path.parent();
        if spack::version(&root.path, spack::HIP).is_some() && stores.insert(store.to_word()) {
            neighbours.extend(pattern::versioned(machine, &store, "hip-"));
        }
    }
    let guess = |path| Sourced::guess(path, Guess::SpackStore);
    neighbours.into_iter().map(guess).collect()
}

/// A named root may state its version in its headers alone.
fn hip_of(machine: &dyn Machine, root: &Sourced) -> Option<Hip> {
    if root.origin.is_guess() {
        return Hip::in_root(machine, root);
    }
    let hip = Hip::in_named_root(machine, root);
    hip.version.is_some().then_some(hip)
}
