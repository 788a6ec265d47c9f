//! How much of a prefix belongs to ROCm.

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use crate::base::{Path, text};
use crate::machine::{Machine, pattern};

/// How ROCm's own names start.
const ROCM_NAMES: [&str; 13] = [
    "hip",
    "hsa",
    "roc",
    "amd_",
    "amdhip",
    "amddevicelibs",
    "amdocl",
    "rccl",
    "miopen",
    "migraphx",
    "composable_kernel",
    "rpp",
    "thrust",
];

/// Name prefixes of the libraries that compilers and build tools load.
const GENERAL_LIBRARIES: [&str; 18] = [
    "libLLVM",
    "libclang",
    "ld-linux",
    "libc.so",
    "libm.so",
    "libdl.so",
    "librt.so",
    "libpthread.so",
    "libstdc++.so",
    "libgcc_s.so",
    "libz.so",
    "libzstd.so",
    "libxml2.so",
    "libtinfo.so",
    "libedit.so",
    "libffi.so",
    "libcrypto.so",
    "libcurl.so",
];

/// GCC's own libraries are backward compatible, so a newer copy does no harm.
const COMPATIBLE_IF_NEWER: [&str; 2] = ["libstdc++.so", "libgcc_s.so"];

/// The part of its directories that an overlay links.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Share {
    Everything,
    /// A system or conda prefix. Linking all of it would put a second C library on search paths.
    RocmNames,
}

impl Share {
    pub(crate) fn of(machine: &dyn Machine, prefix: &Path) -> Self {
        let marks = ["include/stdio.h", "conda-meta"];
        let has_mark = marks.iter().any(|mark| machine.exists(&prefix.join(mark)));
        if prefix.is_system_prefix() || prefix.name() == "usr" || has_mark {
            Self::RocmNames
        } else {
            Self::Everything
        }
    }

    pub(crate) fn includes(self, name: &[u8]) -> bool {
        let stem = name
            .strip_prefix(b"lib")
            .unwrap_or(name)
            .to_ascii_lowercase();
        // Names such as RocksDB's start with `roc`, but are not ROCm's.
        let is_rocms =
            ROCM_NAMES.iter().any(|it| stem.starts_with_str(it)) && !stem.starts_with(b"rock");
        self == Self::Everything || is_rocms
    }
}

/// Whether compilers, CMake and the loader look there by themselves.
pub(crate) fn is_system_dir(dir: &Path) -> bool {
    let is_multiarch = dir.parent().name() == "lib" && dir.name().contains_str("-linux-");
    let prefix = if is_multiarch {
        dir.parent().parent()
    } else {
        dir.parent()
    };
    prefix.is_system_prefix()
}

/// Whether putting `dir` on the loader's path would hide system libraries that other programs need.
pub(crate) fn shadows_system(machine: &dyn Machine, dir: &Path) -> bool {
    let is_harmful = |name: &BString| {
        let is_compatible = COMPATIBLE_IF_NEWER
            .iter()
            .any(|it| name.starts_with_str(it));
        is_general_library(name) && (!is_compatible || has_older_cxx_library(machine, dir))
    };
    !is_system_dir(dir) && machine.list(dir).iter().any(is_harmful)
}

fn has_older_cxx_library(machine: &dyn Machine, dir: &Path) -> bool {
    let version = |dir: &Path| {
        Some(text::numbers(
            &machine.resolve(&dir.join("libstdc++.so.6"))?.name(),
        ))
    };
    let usr = machine.settings().system_root(machine.os()).join("usr");
    let places = [
        format!("lib/{}", pattern::triplet()),
        "lib64".into(),
        "lib".into(),
    ];
    let of_system = places.iter().find_map(|it| version(&usr.join(it)));
    version(dir).is_some_and(|own| Some(own) < of_system)
}

pub(crate) fn is_general_library(name: &[u8]) -> bool {
    name.contains_str(".so") && GENERAL_LIBRARIES.iter().any(|it| name.starts_with_str(it))
}
