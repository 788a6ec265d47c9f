//! The options that would be lost, or would do harm, on their way to the host's compiler.

use bstr::ByteSlice;

use super::context::{Context, no_equivalent};
use super::{arithmetic, defaults, device, needless};
use crate::backend::meaning::{Effect, effect_of};
use crate::backend::nvidia::options::{self, is_nvccs, value_of};
use crate::base::Result;
use crate::clang::opt;
use crate::cmdline::{Arg, Edit, Name};

/// Why an option is refused, and what to do.
type Refusal = (&'static str, &'static str);

const CHANGES_LAYOUT: Refusal = (
    "it would change the host's types and not the GPU's",
    "leave it out for HIP sources; if no such type is shared, put -Xarch_host before it",
);

const CHANGES_RESULTS: Refusal = (
    "it would hold for the host's code and not for kernels",
    "leave it out for HIP sources, or put -Xarch_host before it",
);

const NEED_CLANG: &[Name] = &[
    opt::Xclang,
    opt::mllvm,
    opt::emit_llvm,
    opt::fsyntax_only,
    opt::include_pch,
    opt::save_temps_EQ,
    opt::MG,
    opt::MJ,
    opt::mwavefrontsize64,
];

/// An option of clang's with one of these in its name is about device code.
const DEVICE_WORDS: [&str; 7] = ["hip", "gpu-", "cuda", "offload", "rocm", "amdgpu", "Xarch"];

const QUESTION_STARTS: [&str; 3] = ["-print-", "--print-", "-dump"];

/// A rule that makes no edits, and only fails on an option that must be refused.
pub(super) fn check(Context { call, .. }: &Context) -> Result<Vec<Edit>> {
    let compiles_cuda = call.compiles_cuda();
    let is_handled = |arg: &Arg| {
        arg.is_input()
            || arg.is_any(defaults::OWN_OPTIONS)
            || arg.is(opt::Xarch_host)
            || device::translates(arg)
            || needless::reason(call, arg).is_some()
            || is_nvccs(arg)
    };
    if let Some(arg) = call
        .args
        .iter()
        .find(|arg| compiles_cuda && hands_layout_to_host(arg))
    {
        let (why, fix) = CHANGES_LAYOUT;
        return Err(no_equivalent(arg).note(why).fix(fix));
    }
    for arg in call.args.iter().filter(|arg| !is_handled(arg)) {
        let harm = harm_to_hip_source(arg).filter(|_| compiles_cuda);
        if let Some((why, fix)) = harm.or_else(|| refusal(arg)) {
            return Err(no_equivalent(arg).note(why).fix(fix));
        }
    }
    Ok(Vec::new())
}

/// Whether `-Xcompiler` or the like gives the host alone an option that changes the layout of
/// types. In a build for AMD, the same option would reach both sides.
fn hands_layout_to_host(arg: &Arg) -> bool {
    let is_separator = |character: char| ", \"'".contains(character);
    let changes_layout = |option: &[u8]| effect_of(option) == Some(Effect::Layout);
    arg.is_any(&[options::for_host, opt::Wp_COMMA, opt::Xpreprocessor])
        && value_of(arg).fields_with(is_separator).any(changes_layout)
}

fn harm_to_hip_source(arg: &Arg) -> Option<Refusal> {
    match effect_of(arg.text())? {
        Effect::Layout => Some(CHANGES_LAYOUT),
        Effect::Results => (!arithmetic::translates(arg)).then_some(CHANGES_RESULTS),
    }
}

fn refusal(arg: &Arg) -> Option<Refusal> {
    let spelling = arg.name().map_or("", Name::spelling);
    if arg.is_any(NEED_CLANG) || DEVICE_WORDS.iter().any(|it| spelling.contains(it)) {
        return Some((
            "it is for clang, or for AMD's GPUs",
            "pass it only when building for AMD",
        ));
    }
    if QUESTION_STARTS
        .iter()
        .any(|it| arg.text().starts_with_str(it))
    {
        return Some((
            "nvcc does not answer that question",
            "ask the host's compiler",
        ));
    }
    let lists_dependencies = arg.is(opt::Wp_COMMA) && arg.value().starts_with(b"-M");
    lists_dependencies.then_some((
        "each of nvcc's steps would overwrite the list",
        "pass -MD and -MF without -Wp,",
    ))
}
