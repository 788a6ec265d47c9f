//! A HIP install: its headers, its version and its runtime library.

use super::layout;
use super::version::Version;
use crate::base::machine::Machine;
use crate::base::origin::Sourced;
use crate::base::path::Path;
use crate::base::pattern;
use crate::base::text;

/// Relative to an include folder.
pub const MAIN_HEADER: &str = "hip/hip_runtime.h";
pub const OLD_VERSION_FILE: &str = "bin/.hipVersion";
const VERSION_FILE: &str = "share/hip/version";

#[derive(Clone, Debug)]
pub struct Hip {
    pub root: Sourced,
    pub version: Option<Version>,
}

#[derive(Clone, Debug)]
pub struct Runtime {
    pub folder: Sourced,
    /// The library, if the folder has it.
    pub file: Option<Path>,
}

/// The version that a root's own version file states.
pub fn own_version(machine: &dyn Machine, root: &Path) -> Option<Version> {
    [VERSION_FILE, OLD_VERSION_FILE]
        .iter()
        .find_map(|file| Version::read(machine, &root.join(file)))
}

pub fn has_headers(machine: &dyn Machine, root: &Path) -> bool {
    machine.is_file(&root.join("include").join(MAIN_HEADER))
}

impl Hip {
    /// The folder that the user named as HIP's. It need only exist.
    pub fn named(machine: &dyn Machine, root: Sourced) -> Self {
        let version = own_version(machine, &root.path)
            .or_else(|| version_above(machine, &root.path))
            .or_else(|| Version::read(machine, &root.path.join("include/hip/hip_version.h")));
        Self { root, version }
    }

    /// The HIP of a ROCm root that the user named, which need only exist too.
    pub fn in_named_root(machine: &dyn Machine, root: &Sourced) -> Self {
        Self::in_root(machine, root).unwrap_or_else(|| Self::named(machine, root.clone()))
    }

    /// The HIP of a ROCm root, if a version file shows one.
    pub fn in_root(machine: &dyn Machine, root: &Sourced) -> Option<Self> {
        let found = |root: Sourced, version: Version| Self {
            root,
            version: Some(version),
        };
        if let Some(version) = own_version(machine, &root.path) {
            return Some(found(root.clone(), version));
        }
        // Before ROCm 5.2, HIP had a folder of its own.
        let inner = root.path.join("hip");
        if let Some(version) = Version::read(machine, &inner.join(OLD_VERSION_FILE)) {
            return Some(found(root.holding(inner), version));
        }
        // Without this test, any neighbour of a `share` folder would pass for an install.
        let version =
            version_above(machine, &root.path).filter(|_| has_headers(machine, &root.path))?;
        Some(found(root.clone(), version))
    }

    pub fn include_folder(&self) -> Path {
        self.root.path.join("include")
    }

    pub fn runtime(&self, machine: &dyn Machine) -> Runtime {
        let places = layout::places(machine.os(), |layout| std::slice::from_ref(&layout.library));
        let folders = places
            .iter()
            .flat_map(|place| pattern::expand(machine, &self.root.path, place));
        let folders: Vec<Sourced> = folders.map(|folder| self.root.holding(folder)).collect();
        Runtime::first_in(machine, &folders).unwrap_or_else(|| Runtime {
            folder: self.root.holding(self.root.path.join("lib")),
            file: None,
        })
    }
}

/// `/usr/share/hip` belongs to the system's HIP, never to one in `/usr/local`.
fn version_above(machine: &dyn Machine, root: &Path) -> Option<Version> {
    let is_usr_local = root.name() == "local" && root.parent().name() == "usr";
    (!is_usr_local).then(|| Version::read(machine, &root.parent().join(VERSION_FILE)))?
}

impl Runtime {
    pub fn first_in(machine: &dyn Machine, folders: &[Sourced]) -> Option<Self> {
        let names: &[&str] = if machine.os().is_windows() {
            &["amdhip64.lib"]
        } else {
            &["libamdhip64.so", "libamdhip64.a"]
        };
        let linkable = |folder: &Path| {
            names
                .iter()
                .map(|name| folder.join(name))
                .find(|file| machine.is_file(file))
        };
        // Wheels and runtime-only packages have no `.so` link. Take the shortest name of the newest.
        let numbered = |folder: &Path| {
            let files = pattern::versioned(machine, folder, "libamdhip64.so.")
                .into_iter()
                .filter(|it| machine.is_file(it));
            files.min_by_key(|file| (std::cmp::Reverse(soname_major(file)), file.text().len()))
        };
        let search = |find: &dyn Fn(&Path) -> Option<Path>| {
            folders.iter().find_map(|folder| {
                Some(Self {
                    file: Some(find(&folder.path)?),
                    folder: folder.clone(),
                })
            })
        };
        search(&linkable).or_else(|| search(&numbered))
    }

    /// Whether `-lamdhip64` would miss the library.
    pub fn has_only_numbered_name(&self) -> bool {
        self.file.as_ref().and_then(soname_major).is_some()
    }

    pub fn major(&self, machine: &dyn Machine) -> Option<u32> {
        library_major(machine, self.file.as_ref()?)
    }
}

/// HIP's major version, as a runtime library's real name shows it.
pub fn library_major(machine: &dyn Machine, file: &Path) -> Option<u32> {
    soname_major(&machine.resolve(file)?)
}

fn soname_major(file: &Path) -> Option<u32> {
    text::leading_number(file.name().strip_prefix(b"libamdhip64.so.")?)
}
