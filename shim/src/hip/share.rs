//! How much of a prefix belongs to ROCm.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::base::{Machine, Path};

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

/// How the names of libraries start that compilers and build tools load.
const GENERAL_LIBRARIES: [&str; 13] = [
    "libLLVM",
    "libclang",
    "libc.so",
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

/// The part of its directories that an overlay links.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Share {
    Everything,
    /// A system or conda prefix. Linking all of it would put a second C library on search paths.
    RocmNames,
}

impl Share {
    pub fn of(machine: &dyn Machine, prefix: &Path) -> Self {
        let marks = ["include/stdio.h", "conda-meta"];
        let has_mark = marks.iter().any(|mark| machine.exists(&prefix.join(mark)));
        if prefix.is_system_prefix() || prefix.name() == "usr" || has_mark {
            Self::RocmNames
        } else {
            Self::Everything
        }
    }

    pub fn includes(self, name: &[u8]) -> bool {
        let stem = name
            .strip_prefix(b"lib")
            .unwrap_or(name)
            .to_ascii_lowercase();
        // RocksDB and its like are not.
        let is_rocms =
            ROCM_NAMES.iter().any(|it| stem.starts_with_str(it)) && !stem.starts_with(b"rock");
        self == Self::Everything || is_rocms
    }
}

/// Whether compilers, CMake and the loader look there by themselves.
pub fn is_system_dir(dir: &Path) -> bool {
    let is_multiarch = dir.parent().name() == "lib" && dir.name().contains_str("-linux-");
    let prefix = if is_multiarch {
        dir.parent().parent()
    } else {
        dir.parent()
    };
    prefix.is_system_prefix()
}

/// Whether other programs would get other libraries than their own, with `dir` on the loader's path.
pub fn shadows_system(machine: &dyn Machine, dir: &Path) -> bool {
    let is_general = |name: &[u8]| {
        name.contains_str(".so") && GENERAL_LIBRARIES.iter().any(|it| name.starts_with_str(it))
    };
    !is_system_dir(dir) && machine.list(dir).iter().any(|name| is_general(name))
}
