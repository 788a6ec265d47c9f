//! A HIP root: the directory that has the headers and states their version.

use bstr::BString;

use super::version::Version;
use crate::base::Path;
use crate::machine::{Machine, Sourced};

/// Relative to an include directory.
pub(crate) const MAIN_HEADER: &str = "hip/hip_runtime.h";
pub(crate) const VERSION_FILE: &str = "share/hip/version";
pub(crate) const OLD_VERSION_FILE: &str = "bin/.hipVersion";
const VERSION_HEADER: &str = "include/hip/hip_version.h";

/// One install of HIP.
#[derive(Clone, Debug)]
pub(crate) struct Hip {
    pub root: Sourced,
    pub version: Option<Version>,
}

impl Hip {
    /// The directory that the user named as HIP's. It need only exist.
    pub(super) fn named(machine: &dyn Machine, root: Sourced) -> Self {
        let version = Self::version_in(machine, &root.path);
        Self { root, version }
    }

    pub(super) fn version_in(machine: &dyn Machine, root: &Path) -> Option<Version> {
        own_version(machine, root)
            .or_else(|| version_above(machine, root))
            .or_else(|| Version::read(machine, &root.join(VERSION_HEADER)))
    }

    /// The file that its version comes from.
    pub(crate) fn version_file(&self, machine: &dyn Machine) -> Option<Path> {
        let root = &self.root.path;
        let files = [
            root.join(VERSION_FILE),
            root.join(OLD_VERSION_FILE),
            root.parent().join(VERSION_FILE),
            root.join(VERSION_HEADER),
        ];
        files
            .into_iter()
            .find(|file| Version::read(machine, file).is_some())
    }

    /// The HIP of a ROCm root that the user named. The root need not have a version file.
    pub(super) fn in_named_root(machine: &dyn Machine, root: &Sourced) -> Self {
        Self::in_root(machine, root).unwrap_or_else(|| Self::named(machine, root.clone()))
    }

    /// The HIP of a ROCm root, if a version file shows one.
    pub(super) fn in_root(machine: &dyn Machine, root: &Sourced) -> Option<Self> {
        if let Some(version) = own_version(machine, &root.path) {
            return Some(Self::new(root.clone(), version));
        }
        // Before ROCm 5.2, HIP had a directory of its own.
        let inner = root.path.join("hip");
        if let Some(version) = Version::read(machine, &inner.join(OLD_VERSION_FILE)) {
            return Some(Self::new(root.holding(inner), version));
        }
        // Without the headers, any neighbour of a `share` directory would pass for an install.
        let version = version_above(machine, &root.path)?;
        has_headers(machine, &root.path).then(|| Self::new(root.clone(), version))
    }

    fn new(root: Sourced, version: Version) -> Self {
        Self {
            root,
            version: Some(version),
        }
    }

    pub(crate) fn include_dir(&self) -> Path {
        self.root.path.join("include")
    }

    /// Equal for two roots if the directories of one are links into the other.
    pub(crate) fn identity(&self, machine: &dyn Machine) -> BString {
        let headers = machine.resolve(&self.include_dir());
        let dir = headers.unwrap_or_else(|| machine.resolved_or_same(&self.root.path));
        machine.os().fold(dir.text())
    }
}

/// The version that a root's own version file states.
pub(crate) fn own_version(machine: &dyn Machine, root: &Path) -> Option<Version> {
    let read = |file: &str| Version::read(machine, &root.join(file));
    read(VERSION_FILE).or_else(|| read(OLD_VERSION_FILE))
}

pub(crate) fn has_headers(machine: &dyn Machine, root: &Path) -> bool {
    machine.is_file(&root.join("include").join(MAIN_HEADER))
}

/// Whether two roots share HIP's headers, as an overlay does with the install that it was made from.
pub(crate) fn has_same_headers(machine: &dyn Machine, first: &Path, second: &Path) -> bool {
    machine.same_file(&first.join("include/hip"), &second.join("include/hip"))
}

/// The ROCm root that a directory of programs belongs to, by clang's own rule.
pub(crate) fn root_above(programs: &Path) -> Path {
    let prefix = programs.parent();
    let is_compilers_own = prefix.name() == "llvm" || prefix.name().starts_with(b"aomp");
    if !is_compilers_own {
        return prefix;
    }
    let outer = prefix.parent();
    if outer.name() == "lib" {
        outer.parent()
    } else {
        outer
    }
}

fn version_above(machine: &dyn Machine, root: &Path) -> Option<Version> {
    // `/usr/share/hip` belongs to the system's HIP, never to one in `/usr/local`.
    if root.name() == "local" && root.parent().name() == "usr" {
        return None;
    }
    Version::read(machine, &root.parent().join(VERSION_FILE))
}
