//! Gives kernels no more freedom with floating-point numbers than clang gives them.
//!
//! So `-ffast-math` is not `-use_fast_math`, which flushes denormals and makes `powf(-3, 2)` NaN.

use bstr::ByteSlice;

use super::context::Context;
use super::dialect::LEVELS;
use crate::backend::nvidia::options::value_of;
use crate::base::{Os, Result};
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

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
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
        if context.os() == Os::Linux {
            let why = "the host's compiler would warn of it too";
            edits.push(Place::Back.put(["-Xcompiler=-Wno-unknown-pragmas"], why));
        }
    }
    Ok(edits)
}

/// Whether only a pragma would keep some multiplications and additions from being fused.
pub(super) fn leaves_fusing_to_pragmas(Context { call, .. }: &Context) -> bool {
    let choice = call.args.last_of(CHOOSE_CONTRACTION);
    let mut texts = call.args.iter().flat_map(Arg::texts);
    let is_settled = match call.last_own(&["fmad"]).map(value_of) {
        // That leaves the host's code to an option of its own.
        Some(fuses) if fuses == "false" => texts.any(|it| it.contains_str("-ffp-contract=off")),
        fuses => fuses.is_some(),
    };
    !is_settled && choice.is_none_or(|it| it.value() == "fast-honor-pragmas")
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
