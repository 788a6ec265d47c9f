//! Spack's prefixes, which are named `<package>-<version>-<hash>` and lie side by side in a store.

use bstr::{BString, ByteSlice};

use crate::base::Path;
use crate::machine::Machine;

pub(super) const HIP: &str = "hip";
pub(crate) const CORE: &str = "rocm-core";
pub(crate) const LLVM: &str = "llvm-amdgpu";

pub(crate) fn is_prefix(machine: &dyn Machine, prefix: &Path) -> bool {
    const HASH_LENGTH: usize = 32;
    let has_hash = prefix
        .name()
        .rsplit_once_str("-")
        .is_some_and(|(_, hash)| hash.len() == HASH_LENGTH);
    has_hash || machine.is_dir(&prefix.join(".spack"))
}

/// The version in a prefix's name, if it is that package's.
pub(crate) fn version(prefix: &Path, package: &str) -> Option<BString> {
    let name = prefix.name();
    let rest = name.strip_prefix(package.as_bytes())?.strip_prefix(b"-")?;
    let (version, _hash) = rest.rsplit_once_str("-")?;
    Some(version.into())
}

/// The `hip` prefixes in the same store that have the version of `prefix`, which is `package`'s.
pub(super) fn matching_hips(machine: &dyn Machine, prefix: &Path, package: &str) -> Vec<Path> {
    let Some(wanted) = version(prefix, package) else {
        return Vec::new();
    };
    let store = prefix.parent();
    let names = machine.sorted_list(&store);
    let mut prefixes: Vec<Path> = names.iter().map(|name| store.join(name)).collect();
    prefixes.retain(|other| version(other, HIP).as_ref() == Some(&wanted));
    prefixes
}
