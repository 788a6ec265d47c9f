//! Wrappers for headers of clang or the C++ library, which repair pairs of releases that do not
//! work together.
//!
//! A wrapper has the name of the header that it hides, and includes that header. So a source reads
//! a wrapper only if it would have read the original.

use bstr::ByteSlice;

use super::detected::Amd;
use super::host_library;
use crate::clang::language::Language;
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::clang::summary::Optimization;
use crate::clang::table::forwarded;
use crate::cmdline::{Arg, Query};
use crate::hip::root::Hip;
use crate::machine::probe::SupportFile;

/// The first HIP that was released with clang 23.
const FIRST_HIP_FOR_CLANG_23: (u32, u32) = (7, 13);

const DEFINING_HEADER: &str = "hip/amd_detail/host_defines.h";
const HEADER_READ_LIMIT: usize = 64 << 10;

/// One header, and why a command gets it.
pub(crate) struct WrapperHeader {
    pub file: SupportFile,
    pub why: &'static str,
    is_needed: fn(&Amd, &Clang) -> bool,
}

/// Stands in front of a header of libstdc++ that has `[[__gnu__::__noinline__]]` in it.
macro_rules! hiding_noinline {
    ($name:literal, $is_needed:expr) => {
        WrapperHeader {
            file: SupportFile {
                purpose: "noinline-macro",
                name: $name,
                text: concat!(
                    "// From hipshim. HIP's macro would erase an attribute's name in this header.\n",
                    "#pragma push_macro(\"__noinline__\")\n",
                    "#undef __noinline__\n",
                    "#include_next <", $name, ">\n",
                    "#pragma pop_macro(\"__noinline__\")\n",
                ),
            },
            why: concat!("HIP's macro __noinline__ would break libstdc++'s <", $name, ">"),
            is_needed: $is_needed,
        }
    };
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
    hiding_noinline!("format", |amd, clang| meets_noinline(amd, clang, 20, 16)),
    hiding_noinline!("stacktrace", |amd, clang| meets_noinline(
        amd, clang, 23, 12
    )),
];

pub(super) fn needed(amd: &Amd, clang: &Clang) -> impl Iterator<Item = &'static WrapperHeader> {
    ALL.iter().filter(|it| (it.is_needed)(amd, clang))
}

fn uses_libstdcxx(amd: &Amd) -> bool {
    amd.call.seen().value(opt::stdlib_EQ) != Some("libc++".into()) && !amd.machine.os().is_windows()
}

/// Whether libstdc++ may be `release` or newer. An unknown release counts, so the wrapper must be
/// harmless with any release.
fn may_have_libstdcxx(amd: &Amd, clang: &Clang, release: u32) -> bool {
    let found = || host_library::newest_release(amd.machine, &amd.call, clang);
    uses_libstdcxx(amd) && found().is_none_or(|found| found >= release)
}

/// The year of the C++ standard that the command names, from 20 on.
fn standard_year(amd: &Amd) -> Option<u32> {
    let (_, year) = amd.call.seen().value(opt::std_EQ)?.rsplit_once_str("++")?;
    match year {
        b"20" | b"2a" => Some(20),
        b"23" | b"2b" => Some(23),
        b"26" | b"2c" => Some(26),
        b"29" | b"2d" => Some(29),
        _ => None,
    }
}

fn lacks_half_precision(amd: &Amd, clang: &Clang) -> bool {
    let version = amd.install.installed_version();
    amd.call.compiles_hip()
        && !clang.capabilities.declares_half_precision_functions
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
    call.compiles_hip()
        && !clang.capabilities.has_device_glibcxx_assertions
        && !is_device_optimized
        && may_have_libstdcxx(amd, clang, 15)
}

fn unoptimizes_one_pass(arg: &Arg) -> bool {
    forwarded(arg).is_some_and(|inner| inner.is(opt::O0))
}

fn has_clashing_delete(amd: &Amd, clang: &Clang) -> bool {
    amd.call.compiles_hip() && standard_year(amd) >= Some(26) && may_have_libstdcxx(amd, clang, 16)
}

/// Whether HIP's `__noinline__` macro would break a header that uses the attribute from this C++
/// standard and libstdc++ release on. The release must be known, or `__has_include` might find our
/// wrapper where the library has no such header.
fn meets_noinline(amd: &Amd, clang: &Clang, year: u32, release: u32) -> bool {
    standard_year(amd) >= Some(year)
        && uses_libstdcxx(amd)
        && !amd.call.seen().has_any(&[opt::nostdinc, opt::nostdincxx])
        && defines_noinline(amd)
        && host_library::newest_release(amd.machine, &amd.call, clang) >= Some(release)
}

/// AMD's headers define `__noinline__` as empty for plain C++. Those that predate clang's keyword
/// do so for HIP too.
fn defines_noinline(amd: &Amd) -> bool {
    let read = |hip: &Hip| {
        let header = hip.include_dir().join(DEFINING_HEADER);
        amd.machine.read_start(&header, HEADER_READ_LIMIT)
    };
    let Some(text) = amd.install.hip.as_ref().ok().and_then(read) else {
        return false;
    };
    let is_defined_empty = text.lines().any(|line| line == b"#define __noinline__");
    let is_for_hip_too = !text.contains_str("cuda_noinline_keyword");
    let is_concerned = |language: Language| match language {
        Language::Cxx | Language::Header | Language::OtherSource => true,
        language => language == Language::Hip && is_for_hip_too,
    };
    is_defined_empty && amd.call.any(is_concerned)
}
