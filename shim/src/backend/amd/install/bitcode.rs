//! A folder of device libraries.

use super::producer;
use crate::base::machine::Machine;
use crate::base::origin::Guess;
use crate::base::origin::Sourced;
use crate::base::pattern;
use crate::clang::program::Clang;
use crate::hip::layout;

/// The one library that every release has.
pub const MARKER: &str = "ocml.bc";

#[derive(Clone, Debug)]
pub struct Bitcode {
    pub folder: Sourced,
    /// The major version of the LLVM that wrote it.
    pub llvm: Option<u32>,
}

impl Bitcode {
    pub fn at(machine: &dyn Machine, folder: Sourced) -> Option<Self> {
        let header = machine.read_start(&folder.path.join(MARKER), producer::HEADER_BYTES)?;
        Some(Self {
            folder,
            llvm: producer::llvm_major(&header),
        })
    }

    /// Every set of device libraries in a root, lazily: fixed places first, then those that need a search.
    pub fn all_in<'a>(
        machine: &'a dyn Machine,
        root: &'a Sourced,
    ) -> impl Iterator<Item = Self> + 'a {
        let mut places = layout::places(machine.os(), |layout| layout.bitcode);
        places.sort_by_key(|place| place.contains('*'));
        let folders = places
            .into_iter()
            .flat_map(move |place| pattern::expand(machine, &root.path, place));
        folders.filter_map(move |folder| Self::at(machine, root.holding(folder)))
    }

    /// The libraries that were installed with a compiler.
    pub fn all_with<'a>(
        machine: &'a dyn Machine,
        clang: &'a Clang,
    ) -> impl Iterator<Item = Self> + 'a {
        let folders = clang
            .resource_folder(machine)
            .into_iter()
            .chain(clang.roots());
        folders
            .flat_map(|folder| {
                [
                    "amdgcn/bitcode",
                    "lib/amdgcn/bitcode",
                    "lib64/amdgcn/bitcode",
                ]
                .map(|it| folder.join(it))
            })
            .filter_map(move |folder| Self::at(machine, Sourced::guess(folder, Guess::WithClang)))
    }

    pub fn has(&self, machine: &dyn Machine, file: &str) -> bool {
        machine.is_file(&self.folder.path.join(file))
    }
}
