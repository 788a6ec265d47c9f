//! What a walk over a file finds.

use bstr::BString;
use serde::Serialize;

/// What a file is, going by its headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Object,
    Archive,
    /// A program or a shared library.
    Linked,
    /// An offload bundle with no object around it.
    Bundle,
    CodeObject,
    KpackArchive,
    Other,
}

/// Which of clang's two offload drivers wrote relocatable code. Only that one can link it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Driver {
    Old,
    /// `--offload-new-driver`.
    New,
}

/// One piece of device code, built for several targets. The runtime loads one image from each.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Bundle<Detail> {
    /// The archive member that holds it.
    pub member: Option<BString>,
    /// `None` once the device code is linked.
    pub relocatable: Option<Driver>,
    pub compression: Option<Compression>,
    pub images: Vec<Image<Detail>>,
}

impl<Detail> Bundle<Detail> {
    pub(crate) fn linked(member: Option<BString>, images: Vec<Image<Detail>>) -> Self {
        Self {
            member,
            relocatable: None,
            compression: None,
            images,
        }
    }
}

/// The code for one target.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Image<Detail> {
    /// As it is written, such as `gfx90a:xnack+` or `amdgcnspirv`. Printable ASCII.
    pub target: String,
    /// Before any compression.
    pub size: u64,
    /// The size of linked code on disk. In a compressed bundle, each image gets a share in proportion
    /// to `size`.
    pub stored_size: u64,
    pub detail: Detail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Compression {
    pub method: Method,
    pub header_version: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    Zlib,
    Zstd,
}
