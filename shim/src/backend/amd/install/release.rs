//! Which ROCm a compiler or a directory was shipped in.

use crate::base::Path;
use crate::clang::program::Clang;
use crate::hip::root::{own_version, root_above};
use crate::hip::spack;
use crate::hip::version::Version;
use crate::machine::Machine;

/// The deepest known place of a part is `lib/llvm/lib/clang/N/lib/amdgcn/bitcode`.
const MAX_DEPTH: usize = 8;

/// The prefixes above a clang, other than the system's, in the order in which clang would search them.
pub(crate) fn roots_around(clang: &Clang) -> Vec<Path> {
    let dirs = clang.dirs();
    let deduced = dirs.iter().map(root_above);
    let prefixes = dirs.iter().map(Path::parent);
    let mut roots: Vec<Path> = Vec::new();
    for root in deduced.chain(prefixes) {
        if !roots.contains(&root) && !root.is_system_prefix() {
            roots.push(root);
        }
    }
    roots
}

/// A distribution's own clang belongs to no release.
pub(super) fn of_clang(machine: &dyn Machine, clang: &Clang) -> Option<Version> {
    let roots = roots_around(clang);
    roots.iter().find_map(|root| of_root(machine, root))
}

/// The release of the nearest install above a directory. A system prefix does not count.
pub(super) fn around(machine: &dyn Machine, dir: &Path) -> Option<Version> {
    let ancestors = std::iter::successors(Some(dir.parent()), |path| Some(path.parent()));
    ancestors
        .take(MAX_DEPTH)
        .take_while(|root| !root.is_system_prefix())
        .find_map(|root| of_root(machine, &root))
}

pub(super) fn of_root(machine: &dyn Machine, root: &Path) -> Option<Version> {
    let by_name = || Version::parse_dotted(&spack::version(root, spack::LLVM)?);
    own_version(machine, root).or_else(by_name)
}
