//! HIP's runtime library.

use std::cmp::Reverse;

use super::{layout, own_overlay};
use crate::base::{Os, Path, text};
use crate::machine::{Machine, Sourced, pattern};

pub(crate) const SHARED_LIBRARY: &str = "libamdhip64.so";
const NUMBERED_PREFIX: &str = "libamdhip64.so.";

/// The directory that a link takes the runtime from.
#[derive(Clone, Debug)]
pub(crate) struct Runtime {
    pub dir: Sourced,
    /// The library, if the directory has it.
    pub file: Option<Path>,
}

impl Runtime {
    /// The first of the layouts' library directories that has it; else `lib`.
    pub(crate) fn in_root(machine: &dyn Machine, root: &Sourced) -> Self {
        let places = layout::places(machine.os(), |layout| std::slice::from_ref(&layout.library));
        let paths = places
            .iter()
            .flat_map(|place| pattern::expand(machine, &root.path, place));
        let dirs: Vec<Sourced> = paths.map(|dir| root.holding(dir)).collect();
        let found = Self::first_in(machine, &dirs);
        found.unwrap_or_else(|| Self::missing_in(root.holding(root.path.join("lib"))))
    }

    pub(crate) fn in_dir(machine: &dyn Machine, dir: &Sourced) -> Self {
        let found = Self::first_in(machine, std::slice::from_ref(dir));
        found.unwrap_or_else(|| Self::missing_in(dir.clone()))
    }

    fn missing_in(dir: Sourced) -> Self {
        Self { dir, file: None }
    }

    fn first_in(machine: &dyn Machine, dirs: &[Sourced]) -> Option<Self> {
        for find in [linkable_library, numbered_library] {
            for dir in dirs {
                if let Some(file) = find(machine, &dir.path) {
                    return Some(Self {
                        dir: dir.clone(),
                        file: Some(file),
                    });
                }
            }
        }
        None
    }

    /// The library, when `-lamdhip64` would miss it.
    pub(crate) fn numbered_file(&self) -> Option<&Path> {
        self.file
            .as_ref()
            .filter(|file| soname_major(file).is_some())
    }

    /// The directory of the release itself, which outlives an overlay or a link such as `/opt/rocm`.
    pub(crate) fn lasting_dir(&self, machine: &dyn Machine) -> Path {
        let dir = machine.resolved_or_same(&machine.absolute(&self.dir.path));
        let behind_overlay = |file: &Path| own_overlay::real_dir(machine, &dir, &file.name());
        self.file.as_ref().and_then(behind_overlay).unwrap_or(dir)
    }

    pub(crate) fn major(&self, machine: &dyn Machine) -> Option<u32> {
        library_major(machine, self.file.as_ref()?)
    }
}

/// HIP's major version, as a runtime library's real name shows it.
pub(crate) fn library_major(machine: &dyn Machine, file: &Path) -> Option<u32> {
    soname_major(&machine.resolve(file)?)
}

fn linkable_library(machine: &dyn Machine, dir: &Path) -> Option<Path> {
    let names: &[&str] = match machine.os() {
        Os::Linux => &[SHARED_LIBRARY, "libamdhip64.a"],
        Os::Windows => &["amdhip64.lib"],
    };
    let mut files = names.iter().map(|name| dir.join(name));
    files.find(|file| machine.is_file(file))
}

/// Wheels and runtime-only packages have no `.so` link. Finds the newest versioned library, by its
/// shortest name.
fn numbered_library(machine: &dyn Machine, dir: &Path) -> Option<Path> {
    let mut files = pattern::versioned(machine, dir, NUMBERED_PREFIX);
    files.retain(|file| machine.is_file(file));
    let preference = |file: &Path| (Reverse(soname_major(file)), file.text().len());
    files.into_iter().min_by_key(preference)
}

fn soname_major(file: &Path) -> Option<u32> {
    text::leading_number(file.name().strip_prefix(NUMBERED_PREFIX.as_bytes())?)
}
