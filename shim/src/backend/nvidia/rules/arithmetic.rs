//! Gives kernels no more freedom with floating-point numbers than clang gives them.
//!
//! So `-ffast-math` is not `-use_fast_math`, which flushes denormals and makes `powf(-3, 2)` NaN.

use super::context::Context;
use super::dialect::LEVELS;
use super::needless;
use crate::backend::nvidia::audit::PragmaScope;
use crate::base::Result;
use crate::clang::opt;
use crate::cmdline::{Arg, Edit, Name, Place, Query};

/// Each allows an inexact division and square root.
const ALLOWING: &[Name] = &[opt::ffast_math, opt::funsafe_math_optimizations];

const FORBIDDING: &[Name] = &[
    opt::fno_fast_math,
    opt::fno_unsafe_math_optimizations,
    opt::fno_reciprocal_math,
    opt::fno_approx_func,
];

/// Each allows something of which nvcc makes no use.
const UNUSED_FREEDOMS: &[Name] = &[
    opt::freciprocal_math,
    opt::fassociative_math,
    opt::fapprox_func,
    opt::ffinite_math_only,
    opt::fno_honor_nans,
    opt::fno_honor_infinities,
    opt::fno_signed_zeros,
    opt::fcx_limited_range,
];

const CHOOSE_CONTRACTION: &[Name] = &[opt::ffp_contract_EQ, opt::ffp_model_EQ];

const OWN_CHOICE_OF_PRECISION: &[Name] = &[
    opt::fhip_fp32_correctly_rounded_divide_sqrt,
    opt::fno_hip_fp32_correctly_rounded_divide_sqrt,
];

pub(super) fn translates(arg: &Arg) -> bool {
    let groups = [
        ALLOWING,
        FORBIDDING,
        UNUSED_FREEDOMS,
        CHOOSE_CONTRACTION,
        &[opt::Ofast],
    ];
    groups.iter().any(|names| arg.is_any(names))
}

pub(super) fn edits(Context { call, .. }: &Context) -> Result<Vec<Edit>> {
    let args = &call.args;
    let mut choices = Vec::new();
    if is_inexact(args) && !args.has_any(OWN_CHOICE_OF_PRECISION) {
        choices.extend(["prec-div", "prec-sqrt"]);
    }
    // nvcc cannot keep to one expression, as `on` asks.
    if args
        .last_of(CHOOSE_CONTRACTION)
        .is_some_and(|it| !is_fast(it))
    {
        choices.push("fmad");
    }
    choices.retain(|name| call.compiles_cuda() && !call.has_own(&[name]));
    let edit = |name| {
        let why = "the same floating-point rules for device code";
        Place::Back.put([format!("-{name}=false")], why)
    };
    let mut edits = Vec::from_iter(choices.iter().map(edit));
    if choices.contains(&"fmad") {
        let why = "nvcc would warn of a pragma for fusing, which this option makes needless";
        edits.push(Place::Back.put(["-diag-suppress=20199"], why));
    }
    Ok(edits)
}

pub(super) fn pragma_scope(context: &Context) -> PragmaScope {
    if !leaves_fusing_to_pragmas(context) {
        PragmaScope::Nowhere
    } else if host_may_fuse(context) {
        PragmaScope::AllCode
    } else {
        PragmaScope::GpuCode
    }
}

/// Whether clang would let a pragma decide which multiplications and additions are fused.
fn leaves_fusing_to_pragmas(Context { call, .. }: &Context) -> bool {
    let choice = call.args.last_of(CHOOSE_CONTRACTION);
    !call.has_own(&["fmad"]) && choice.is_none_or(|it| it.value() == "fast-honor-pragmas")
}

/// Only plain x86-64 is known to have no fused multiply-add. Any `-m` option may add one.
fn host_may_fuse(Context { call, .. }: &Context) -> bool {
    let passed_on = call
        .args
        .iter()
        .filter(|it| needless::reason(call, it).is_none());
    let texts = Vec::from_iter(passed_on.flat_map(Arg::texts));
    let mut words = texts
        .iter()
        .flat_map(|it| it.split(|byte| b",= ".contains(byte)));
    !cfg!(target_arch = "x86_64") || words.any(|it| it.starts_with(b"-m") && it != b"-m64")
}

fn is_inexact(args: &[Arg]) -> bool {
    let is_level_fast = args.last_of(LEVELS).is_some_and(|it| it.is(opt::Ofast));
    let verdict = |arg: &Arg| match arg.name()? {
        opt::ffp_model_EQ => Some(is_fast(arg)),
        opt::Ofast if is_level_fast => Some(true),
        name if ALLOWING.contains(&name) => Some(true),
        name => FORBIDDING.contains(&name).then_some(false),
    };
    args.iter().rev().find_map(verdict).unwrap_or(false)
}

fn is_fast(choice: &Arg) -> bool {
    choice.value().starts_with(b"fast") || choice.value() == "aggressive"
}
