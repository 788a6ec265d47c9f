//! Gives kernels the floating-point rules that the command gives the host.

use bstr::ByteSlice;

use super::context::Context;
use super::dialect::LEVELS;
use crate::base::Result;
use crate::clang::opt;
use crate::cmdline::{Arg, Edit, Name, Place, Query};

const WHY: &str = "the same floating-point rules for device code";

/// Each of these allows an inexact division.
const ALLOWING: &[Name] = &[
    opt::ffast_math,
    opt::funsafe_math_optimizations,
    opt::freciprocal_math,
];
const FORBIDDING: &[Name] = &[
    opt::fno_fast_math,
    opt::fno_unsafe_math_optimizations,
    opt::fno_reciprocal_math,
];

const OWN_CHOICE_OF_PRECISION: &[Name] = &[
    opt::fhip_fp32_correctly_rounded_divide_sqrt,
    opt::fno_hip_fp32_correctly_rounded_divide_sqrt,
];

pub fn translates(arg: &Arg) -> bool {
    arg.is_any(ALLOWING)
        || arg.is_any(FORBIDDING)
        || arg.is_any(&[opt::ffp_contract_EQ, opt::Ofast])
}

pub fn edits(Context { call, .. }: &Context) -> Result<Vec<Edit>> {
    let args = &call.args;
    if !call.compiles_cuda() {
        return Ok(Vec::new());
    }
    // nvcc warns of an option that it gets twice.
    let is_typed = |option: &str| {
        let name = option
            .split('=')
            .next()
            .unwrap_or(option)
            .trim_start_matches('-');
        let has_it = |arg: &Arg| {
            arg.text()
                .trim_start_with(|it| it == '-')
                .starts_with(name.as_bytes())
        };
        args.iter().any(has_it)
            || (name.starts_with("prec-") && args.has_any(OWN_CHOICE_OF_PRECISION))
    };
    let since_last_ban = args
        .rsplit(|arg| arg.is_any(FORBIDDING))
        .next()
        .unwrap_or_default();
    let is_level_fast = since_last_ban
        .last_of(LEVELS)
        .is_some_and(|it| it.is(opt::Ofast));
    let mut options = if since_last_ban.has(opt::ffast_math) || is_level_fast {
        vec!["-use_fast_math"]
    } else if since_last_ban.has(opt::funsafe_math_optimizations) {
        vec!["-prec-div=false", "-prec-sqrt=false"]
    } else if since_last_ban.has(opt::freciprocal_math) {
        vec!["-prec-div=false"]
    } else {
        Vec::new()
    };
    if args
        .value(opt::ffp_contract_EQ)
        .is_some_and(|it| it == "off")
    {
        options.push("-fmad=false");
    }
    options.retain(|option| !is_typed(option));
    Ok(Vec::from_iter(
        (!options.is_empty()).then(|| Place::Back.put(options, WHY)),
    ))
}
