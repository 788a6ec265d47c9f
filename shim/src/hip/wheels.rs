//! ROCm as Python wheels: `_rocm_sdk_core` and `_rocm_sdk_devel` among a Python's packages.

use bstr::ByteSlice;

use crate::base::{Os, Path};
use crate::machine::{Machine, pattern};

const CORE: &str = "_rocm_sdk_core";
const DEVEL: &str = "_rocm_sdk_devel";

/// The package that holds the devel tree as an archive, until `rocm-sdk init` expands it.
const PACKED_DEVEL: &str = "rocm_sdk_devel";

/// The wheels of a Python's prefix: devel, which has everything, before core.
pub(super) fn in_prefix(machine: &dyn Machine, prefix: &Path) -> Vec<Path> {
    let mut roots = Vec::new();
    for packages in package_dirs(machine, prefix) {
        let names = machine.sorted_list(&packages);
        for wheel in [DEVEL, CORE] {
            let matching = names.iter().filter(|name| name.starts_with_str(wheel));
            roots.extend(matching.map(|name| packages.join(name)));
        }
    }
    roots
}

/// Whether a prefix is worth listing before the usual places have been tried.
pub(super) fn are_likely_in(machine: &dyn Machine, prefix: &Path) -> bool {
    let launcher = match machine.os() {
        Os::Linux => "bin/rocm-sdk",
        Os::Windows => "Scripts/rocm-sdk.exe",
    };
    let marks = ["pyvenv.cfg", "conda-meta", launcher];
    marks.iter().any(|mark| machine.exists(&prefix.join(mark)))
}

/// Whether a root is a core wheel with a devel package beside it that was never expanded.
pub(crate) fn has_unexpanded_devel(machine: &dyn Machine, root: &Path) -> bool {
    let names = machine.list(&root.parent());
    let has = |start: &str| names.iter().any(|name| name.starts_with_str(start));
    root.name().starts_with_str(CORE) && has(PACKED_DEVEL) && !has(DEVEL)
}

/// The ROCm release in the name of a wheel's metadata, such as `rocm_sdk_core-7.10.0.dist-info`.
pub(super) fn release_name(machine: &dyn Machine, root: &Path) -> Option<Path> {
    if !root.name().starts_with_str("_rocm_sdk_") {
        return None;
    }
    let metadata = pattern::versioned(machine, &root.parent(), "rocm_sdk_core-");
    metadata.into_iter().next()
}

/// Debian's Python has `dist-packages`, and Fedora's keeps compiled packages in `lib64`.
fn package_dirs(machine: &dyn Machine, prefix: &Path) -> Vec<Path> {
    if machine.os().is_windows() {
        return vec![
            prefix.join("Lib/site-packages"),
            prefix.join("site-packages"),
        ];
    }
    let mut dirs = Vec::new();
    for place in ["lib/python*", "lib64/python*"] {
        for python in pattern::expand(machine, prefix, place) {
            dirs.extend([python.join("site-packages"), python.join("dist-packages")]);
        }
    }
    dirs
}
