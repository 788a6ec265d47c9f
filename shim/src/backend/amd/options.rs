//! The options that we take beside clang's.
#![allow(non_upper_case_globals)]

use super::nvcc_spellings;
use crate::backend::persona::Persona;
use crate::clang::opt;
use crate::clang::table::ClangTable;
use crate::cmdline::table::{Name, Row, Shape, Table};

pub const short_version: Name = Name::declare("--short-version");
pub const cxxflags: Name = Name::declare("--cxxflags");
pub const ldflags: Name = Name::declare("--ldflags");
pub const use_staticlib: Name = Name::declare("-use-staticlib");
pub const use_sharedlib: Name = Name::declare("-use-sharedlib");
pub const hipcc_func_supp: Name = Name::declare("--hipcc-func-supp");
pub const hipcc_no_func_supp: Name = Name::declare("--hipcc-no-func-supp");
pub const hipcc_verbose_EQ: Name = Name::declare("--hipcc-verbose=");
/// Any other option that starts with `--hipcc`.
pub const hipcc_other: Name = Name::declare("--hipcc");
/// AMD's clang has this one; we supply it for the others.
pub const parallel_jobs_EQ: Name = Name::declare("-parallel-jobs=");

const FLAG: Shape = Shape::Exact(0);
const JOINED: Shape = Shape::Joined(0);

// hipcc's spellings of clang's options.
pub const GENCO: Row = Row::alias("--genco", FLAG, opt::offload_device_only);
pub const SHORT_HELP: Row = Row::alias("-h", FLAG, opt::help);
pub const AMDGPU_TARGET: Row = Row::alias("--amdgpu-target=", JOINED, opt::offload_arch_EQ);
pub const AMDHSA_CODE_OBJECT: Row = Row::alias(
    "--amdhsa-code-object-version=",
    JOINED,
    opt::mcode_object_version_EQ,
);

pub const USE_STATICLIB: Row = Row::of(use_staticlib, FLAG);
pub const USE_SHAREDLIB: Row = Row::of(use_sharedlib, FLAG);
pub const FUNC_SUPP: Row = Row::of(hipcc_func_supp, FLAG);
pub const NO_FUNC_SUPP: Row = Row::of(hipcc_no_func_supp, FLAG);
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

/// One program's own options, over clang's.
pub struct Options(pub Persona);

impl Table for Options {
    fn find(&self, word: &[u8]) -> Option<Row> {
        let own_rows = match self.0 {
            Persona::Hipcc => HIPCC,
            Persona::Hipcxx | Persona::Clang => HIPCXX,
        };
        let own = own_rows.iter().copied().find(|row| row.accepts(word));
        let of_nvcc = || nvcc_spellings::find(word).filter(|_| self.0 == Persona::Hipcc);
        own.or_else(of_nvcc).or_else(|| ClangTable.find(word))
    }
}
