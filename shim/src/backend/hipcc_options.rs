//! The options that we take for any vendor, beside those of its compiler.
#![allow(non_upper_case_globals)]

use bstr::BString;

use super::invoked_as::InvokedAs;
use crate::clang::opt;
use crate::cmdline::table::{Row, Shape};
use crate::cmdline::{Arg, Name, Query};

pub(crate) const short_version: Name = Name::declare("--short-version");
pub(crate) const cxxflags: Name = Name::declare("--cxxflags");
pub(crate) const ldflags: Name = Name::declare("--ldflags");
pub(super) const use_staticlib: Name = Name::declare("-use-staticlib");
pub(super) const use_sharedlib: Name = Name::declare("-use-sharedlib");
pub(super) const hipcc_func_supp: Name = Name::declare("--hipcc-func-supp");
pub(super) const hipcc_no_func_supp: Name = Name::declare("--hipcc-no-func-supp");
pub(crate) const hipcc_verbose_EQ: Name = Name::declare("--hipcc-verbose=");
/// Any other option that starts with `--hipcc`.
pub(super) const hipcc_other: Name = Name::declare("--hipcc");
/// AMD's clang has this option. For other compilers, hipshim implements it.
pub(super) const parallel_jobs_EQ: Name = Name::declare("-parallel-jobs=");
/// nvcc has this option. For clang, hipshim implements it.
pub(super) const split_compile: Name = Name::declare("--split-compile");

const FLAG: Shape = Shape::Exact(0);
const JOINED: Shape = Shape::Joined(0);

// hipcc's spellings of clang's options.
pub(super) const GENCO: Row = Row::alias("--genco", FLAG, opt::offload_device_only);
pub(super) const SHORT_HELP: Row = Row::alias("-h", FLAG, opt::help);
pub(super) const AMDGPU_TARGET: Row = Row::alias("--amdgpu-target=", JOINED, opt::offload_arch_EQ);
pub(super) const AMDHSA_CODE_OBJECT: Row = Row::alias(
    "--amdhsa-code-object-version=",
    JOINED,
    opt::mcode_object_version_EQ,
);

pub(super) const USE_STATICLIB: Row = Row::of(use_staticlib, FLAG);
pub(super) const USE_SHAREDLIB: Row = Row::of(use_sharedlib, FLAG);
pub(super) const FUNC_SUPP: Row = Row::of(hipcc_func_supp, FLAG);
pub(super) const NO_FUNC_SUPP: Row = Row::of(hipcc_no_func_supp, FLAG);
const PARALLEL_JOBS: Row = Row::of(parallel_jobs_EQ, JOINED);

/// The first match wins.
const HIPCC: &[Row] = &[
    GENCO,
    SHORT_HELP,
    AMDGPU_TARGET,
    AMDHSA_CODE_OBJECT,
    USE_STATICLIB,
    USE_SHAREDLIB,
    FUNC_SUPP,
    NO_FUNC_SUPP,
    PARALLEL_JOBS,
    Row::of(short_version, FLAG),
    Row::of(cxxflags, FLAG),
    Row::of(ldflags, FLAG),
    Row::of(hipcc_verbose_EQ, JOINED),
    Row::of(hipcc_other, JOINED),
];
const HIPCXX: &[Row] = &[PARALLEL_JOBS];
const SPLIT_COMPILE: &[Row] = &[
    Row::of(split_compile, Shape::Exact(1)),
    Row::alias("-split-compile", Shape::Exact(1), split_compile),
    Row::alias("--split-compile=", JOINED, split_compile),
    Row::alias("-split-compile=", JOINED, split_compile),
];

/// The option that a word starts, if it is one of this program's own.
pub(super) fn find(invoked_as: InvokedAs, word: &[u8]) -> Option<Row> {
    let rows = match invoked_as {
        InvokedAs::Hipcc => HIPCC,
        InvokedAs::Hipcxx | InvokedAs::Clang => HIPCXX,
    };
    let mut rows = rows.iter().chain(SPLIT_COMPILE).copied();
    rows.find(|row| row.accepts(word))
}

/// The last option that gives a number of jobs, and its value.
pub(super) fn jobs_flag(args: &[Arg]) -> Option<(&'static str, BString)> {
    let arg = args.last_of(&[parallel_jobs_EQ, opt::offload_jobs_EQ])?;
    // `jobserver` asks clang to use the jobserver's slots. We always do that, so it means `auto`.
    let value = if arg.value() == "jobserver" {
        "auto".into()
    } else {
        arg.value().into()
    };
    Some((arg.name()?.bare(), value))
}
