//! A directory of device libraries.

use bstr::BString;

use super::release;
use crate::base::Path;
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::fatbin::bitcode;
use crate::gpu::target::Target;
use crate::hip::layout;
use crate::machine::{Guess, Machine, Sourced, pattern};

/// The one library that every release has.
pub(super) const MARKER: &str = "ocml.bc";

/// Relative to a compiler's resource directory or prefix.
const PLACES_WITH_CLANG: [&str; 3] = [
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib64/amdgcn/bitcode",
];

/// One set of device libraries.
#[derive(Clone, Debug)]
pub(crate) struct Bitcode {
    pub dir: Sourced,
    /// The major version of the LLVM that wrote it.
    pub llvm: Option<u32>,
}

impl Bitcode {
    pub(super) fn at(machine: &dyn Machine, dir: Sourced) -> Option<Self> {
        let header = machine.read_start(&dir.path.join(MARKER), bitcode::HEADER_BYTES)?;
        let llvm = bitcode::llvm_major(&header);
        Some(Self { dir, llvm })
    }

    /// Every set in a root, lazily: fixed places first, then those that need a directory listed.
    pub(super) fn all_in<'a>(
        machine: &'a dyn Machine,
        root: &'a Sourced,
    ) -> impl Iterator<Item = Self> + 'a {
        let mut places = layout::places(machine.os(), |layout| layout.bitcode);
        places.sort_by_key(|place| place.contains('*'));
        places
            .into_iter()
            .flat_map(move |place| pattern::expand(machine, &root.path, place))
            .filter_map(move |dir| Self::at(machine, root.holding(dir)))
    }

    pub(super) fn first_in(machine: &dyn Machine, root: &Sourced) -> Option<Self> {
        Self::all_in(machine, root).next()
    }

    /// The sets that were installed with a compiler.
    pub(super) fn all_with<'a>(
        machine: &'a dyn Machine,
        clang: &Clang,
    ) -> impl Iterator<Item = Self> + 'a {
        let mut parents = Vec::from_iter(clang.resource_dir(machine));
        parents.extend(release::roots_around(clang));
        let places_in = |parent: Path| PLACES_WITH_CLANG.map(|place| parent.join(place));
        let dirs = parents.into_iter().flat_map(places_in);
        dirs.filter_map(move |it| Self::at(machine, Sourced::guess(it, Guess::WithClang)))
    }

    /// The option that names its directory to clang.
    pub(crate) fn flag(&self) -> BString {
        self.dir.path.after(opt::rocm_device_lib_path_EQ.spelling())
    }

    pub(crate) fn has(&self, machine: &dyn Machine, file: &str) -> bool {
        machine.is_file(&self.dir.path.join(file))
    }

    pub(crate) fn supports(&self, machine: &dyn Machine, target: &Target) -> bool {
        let library = target.isa_library();
        library.is_some_and(|file| self.has(machine, &file))
    }

    pub(crate) fn is_readable_by(&self, clang: &Clang) -> bool {
        clang.capabilities.reads_bitcode_of(self.llvm)
    }
}
