//! A folder of device libraries.

use super::clang::Clang;
use super::{layout, pattern, producer};
use crate::host::Host;
use crate::origin::Sourced;

/// The one library that every release has.
pub const MARKER: &str = "ocml.bc";

#[derive(Clone, Debug)]
pub struct Bitcode {
    pub folder: Sourced,
    /// The major version of the LLVM that wrote it.
    pub llvm: Option<u32>,
}

impl Bitcode {
    pub fn at(host: &dyn Host, folder: Sourced) -> Option<Self> {
        let header = host.read_start(&folder.path.join(MARKER), producer::HEADER_BYTES)?;
        Some(Self {
            folder,
            llvm: producer::llvm_major(&header),
        })
    }

    /// Every set of device libraries in a root, lazily: fixed places first, then those that need a search.
    pub fn all_in<'a>(host: &'a dyn Host, root: &'a Sourced) -> impl Iterator<Item = Self> + 'a {
        let mut places = layout::places(host.platform(), |layout| layout.bitcode);
        places.sort_by_key(|place| place.contains('*'));
        let folders = places
            .into_iter()
            .flat_map(move |place| pattern::expand(host, &root.path, place));
        folders.filter_map(move |folder| Self::at(host, root.holding(folder)))
    }

    /// The libraries that were installed with a compiler.
    pub fn all_with<'a>(host: &'a dyn Host, clang: &'a Clang) -> impl Iterator<Item = Self> + 'a {
        let folders = clang.resource_folder(host).into_iter().chain(clang.roots());
        folders
            .flat_map(|folder| {
                [
                    "amdgcn/bitcode",
                    "lib/amdgcn/bitcode",
                    "lib64/amdgcn/bitcode",
                ]
                .map(|it| folder.join(it))
            })
            .filter_map(move |folder| {
                Self::at(host, Sourced::guess(folder, "installed with this clang"))
            })
    }

    pub fn has(&self, host: &dyn Host, file: &str) -> bool {
        host.is_file(&self.folder.path.join(file))
    }
}
