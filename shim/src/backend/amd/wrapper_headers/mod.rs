//! Headers of ours that stand in front of clang's or the C++ library's, and add what a pair lacks.
//!
//! Each includes the header that it hides, so a source reads one only if it would read that.

use bstr::ByteSlice;

use super::detected::Amd;
use super::host_library;
use crate::base::probe::SupportFile;
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::clang::summary::Optimization;
use crate::clang::table::forwarded;
use crate::cmdline::{Arg, Query};

/// The first HIP that was released with clang 23.
const FIRST_HIP_FOR_CLANG_23: (u32, u32) = (7, 13);

/// One header, and why a command gets it.
pub struct WrapperHeader {
    pub file: SupportFile,
    pub why: &'static str,
    is_needed: fn(&Amd, &Clang) -> bool,
}

const ALL: &[WrapperHeader] = &[
    WrapperHeader {
        file: SupportFile {
            purpose: "half-precision",
            name: "__clang_hip_libdevice_declares.h",
            text: include_str!("libdevice_declares.h"),
        },
        why: "these HIP headers need half-precision declarations that clang 23 dropped",
        is_needed: lacks_half_precision,
    },
    WrapperHeader {
        file: SupportFile {
            purpose: "libstdc++-assertions",
            name: "bits/c++config.h",
            text: include_str!("c++config.h"),
        },
        why: "this libstdc++ asserts in unoptimized code, and the GPU needs a way to fail",
        is_needed: lacks_device_assertions,
    },
    WrapperHeader {
        file: SupportFile {
            purpose: "placement-delete",
            name: "new",
            text: include_str!("new.h"),
        },
        why: "in C++26, this libstdc++'s placement delete clashes with clang's for the GPU",
        is_needed: has_clashing_delete,
    },
];

pub fn needed(amd: &Amd, clang: &Clang) -> Vec<&'static WrapperHeader> {
    let is_needed = |it: &&WrapperHeader| amd.call.compiles_hip() && (it.is_needed)(amd, clang);
    ALL.iter().filter(is_needed).collect()
}

/// True where the release is unknown, since each header is harmless with any.
fn may_have_libstdcxx(amd: &Amd, clang: &Clang, release: u32) -> bool {
    let is_other_library = amd.call.seen().value(opt::stdlib_EQ) == Some("libc++".into());
    if is_other_library || amd.machine.os().is_windows() {
        return false;
    }
    let found = host_library::newest_release(amd.machine, &amd.call, clang);
    found.is_none_or(|found| found >= release)
}

fn lacks_half_precision(amd: &Amd, clang: &Clang) -> bool {
    let version = amd.install.installed_version();
    !clang.capabilities.declares_half_precision_functions
        && amd.call.summary.allows_gpu_headers
        && version.is_none_or(|version| version.release() < FIRST_HIP_FOR_CLANG_23)
}

fn lacks_device_assertions(amd: &Amd, clang: &Clang) -> bool {
    let call = &amd.call;
    let is_optimized = match call.summary.optimization {
        Optimization::On => true,
        Optimization::Off => false,
        Optimization::Unspecified => call.is_hipcc(),
    };
    let is_device_optimized = is_optimized && !call.seen().iter().any(unoptimizes_one_pass);
    !clang.capabilities.has_device_glibcxx_assertions
        && !is_device_optimized
        && may_have_libstdcxx(amd, clang, 15)
}

fn unoptimizes_one_pass(arg: &Arg) -> bool {
    forwarded(arg).is_some_and(|inner| inner.is(opt::O0))
}

fn has_clashing_delete(amd: &Amd, clang: &Clang) -> bool {
    let standard = amd.call.seen().value(opt::std_EQ).unwrap_or_default();
    let year = standard.rsplit_str("++").next().unwrap_or_default();
    matches!(year, b"26" | b"2c" | b"29" | b"2d") && may_have_libstdcxx(amd, clang, 16)
}
