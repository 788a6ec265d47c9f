//! Profiles and coverage, whose runtime library most builds of clang have for the host alone.

use bstr::BString;

use super::context::Context;
use super::host_only::confine;
use crate::base::Result;
use crate::clang::table::forwarded;
use crate::clang::{opt, runtimes};
use crate::cmdline::{Arg, Edit, Name, Place, Query};

const INSTRUMENTS: &[Name] = &[
    opt::fprofile_generate,
    opt::fprofile_generate_EQ,
    opt::fprofile_instr_generate,
    opt::fprofile_instr_generate_EQ,
    opt::fcs_profile_generate,
    opt::fcs_profile_generate_EQ,
];

/// A pass refuses these without one of the above.
const NEEDS_INSTRUMENTATION: &[Name] = &[
    opt::fcoverage_mapping,
    opt::fcoverage_mcdc,
    opt::fprofile_continuous,
];

const REGISTERS_MODULES: &str = "__llvm_profile_offload_register_dynamic_module";

pub(super) fn keep_to_host(context: &Context) -> Result<Vec<Edit>> {
    let (machine, call, clang) = (context.machine, context.call, context.clang);
    let is_instrumented = call.builds_device() && call.args.has_any(INSTRUMENTS);
    if !is_instrumented
        || !clang.capabilities.instruments_device_for_profiles
        || runtimes::for_gpu(machine, clang, "profile").is_some()
    {
        return Ok(Vec::new());
    }
    let is_for_profile = |arg: &Arg| arg.is_any(INSTRUMENTS) || arg.is_any(NEEDS_INSTRUMENTATION);
    let flags = call.args.indices(is_for_profile).into_iter();
    let why = "the next flag needs a library that this clang lacks for the GPU";
    Ok(flags.map(|index| confine(context, index, why)).collect())
}

/// Names clang's profile library for HIP. Clang adds it to an instrumented link together with HIP's
/// runtime, so `-no-hip-rt` drops both.
pub(super) fn offload_library(context: &Context) -> Option<Edit> {
    let instruments = |arg: &Arg| {
        arg.is_any(INSTRUMENTS) || forwarded(arg).is_some_and(|it| it.is_any(INSTRUMENTS))
    };
    let args = context.call.seen();
    if !args.iter().any(instruments) || args.has(opt::noprofilelib) {
        return None;
    }
    let library = runtimes::for_host(context.machine, context.clang, "profile_rocm")?;
    let words: [BString; 4] = [
        "-u".into(),
        REGISTERS_MODULES.into(),
        "-Xlinker".into(),
        library.to_word(),
    ];
    let why = "-no-hip-rt also drops clang's library for profiles of HIP";
    Some(Place::Back.repair(words, why))
}
