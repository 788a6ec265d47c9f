//! Options and variables that hipcc knows and clang does not.

use super::context::Context;
use crate::backend::amd::invocation::Invocation;
use crate::backend::hipcc_options;
use crate::base::{Diagnostic, Result, text};
use crate::clang::capabilities::Capabilities;
use crate::clang::language::Language;
use crate::clang::opt;
use crate::clang::summary::Optimization;
use crate::cmdline::table::Row;
use crate::cmdline::{Arg, Edit, Name, Place, Query};
use crate::machine::settings::Settings;

/// Each deprecated spelling, with what to do about it.
const DEPRECATED: &[(Row, &str)] = &[
    (hipcc_options::AMDGPU_TARGET, "use --offload-arch"),
    (
        hipcc_options::AMDHSA_CODE_OBJECT,
        "use -mcode-object-version",
    ),
    (hipcc_options::USE_STATICLIB, "it has no effect"),
    (hipcc_options::USE_SHAREDLIB, "it has no effect"),
    (hipcc_options::FUNC_SUPP, "it is the default"),
    (
        hipcc_options::NO_FUNC_SUPP,
        "pass the -mllvm inlining options yourself",
    ),
];

const ANSWERED_BY_US: &[Name] = &[
    opt::print_rocm_search_dirs,
    hipcc_options::short_version,
    hipcc_options::cxxflags,
    hipcc_options::ldflags,
];

const NOT_FOR_CLANG: &[Name] = &[
    hipcc_options::use_staticlib,
    hipcc_options::use_sharedlib,
    hipcc_options::hipcc_func_supp,
    hipcc_options::hipcc_no_func_supp,
    hipcc_options::hipcc_verbose_EQ,
    hipcc_options::hipcc_other,
];

const INLINE_EVERYTHING: [&str; 4] = [
    "-mllvm",
    "-amdgpu-early-inline-all=true",
    "-mllvm",
    "-amdgpu-function-calls=false",
];

pub(super) fn translate(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let mut edits = Vec::new();
    for (index, arg) in call.indexed() {
        edits.extend(translate_option(call, index, arg));
    }

    let compatibility =
        hcc_compatibility_flags(context.machine.settings(), &context.clang.capabilities);
    let compiles_cxx = call.any(|language| language == Language::Cxx || language.is_hip());
    if call.is_hipcc() && compiles_cxx && !compatibility.is_empty() {
        edits.push(Place::Front.put(compatibility, "asked for by HIP_CLANG_HCC_COMPAT_MODE"));
    }

    let keeps_functions = call.args.switch(
        hipcc_options::hipcc_func_supp,
        hipcc_options::hipcc_no_func_supp,
    );
    let is_optimized = call.summary.optimization != Optimization::Off;
    if keeps_functions == Some(false) && is_optimized && call.compiles_hip() {
        edits.push(Place::Front.put(INLINE_EVERYTHING, "asked for by --hipcc-no-func-supp"));
    }
    Ok(edits)
}

fn translate_option(call: &Invocation, index: usize, arg: &Arg) -> Option<Edit> {
    let instead = Place::Instead(index);
    let is_code_object = arg.is_spelled(hipcc_options::AMDHSA_CODE_OBJECT);
    if arg.is_spelled(hipcc_options::GENCO) {
        Some(instead.put(["--cuda-device-only"], "clang's name for --genco"))
    } else if arg.is_spelled(hipcc_options::SHORT_HELP) {
        Some(instead.put(["--help"], "clang's name for -h"))
    } else if is_code_object && (call.compiles_hip() || call.links_device_code()) {
        let flag = text::joined("-mcode-object-version=", arg.value());
        Some(instead.put([flag], "clang's name for it"))
    } else if is_code_object || arg.is_any(NOT_FOR_CLANG) {
        Some(Edit::remove(index, "not for clang"))
    } else if arg.is_any(ANSWERED_BY_US) {
        Some(Edit::remove(index, "answered by hipshim"))
    } else {
        None
    }
}

/// nvcc's options were translated during parsing, so these edits only record the reasons.
pub(super) fn note_nvcc_options(context: &Context) -> Result<Vec<Edit>> {
    let notes = context.call.from_nvcc.notes.iter();
    Ok(notes.map(|note| Place::Front.note(note)).collect())
}

pub(crate) fn hcc_compatibility_flags(
    settings: &Settings,
    clang: &Capabilities,
) -> Vec<&'static str> {
    let mut flags = Vec::new();
    if settings.has_hcc_compatibility {
        if !clang.allows_half_arguments {
            flags.extend(["-Xclang", "-fallow-half-arguments-and-returns"]);
        }
        flags.push("-D__HIP_HCC_COMPAT_MODE__=1");
    }
    flags
}

pub(crate) fn outdated_platform(settings: &Settings) -> Option<Diagnostic> {
    let is_outdated = *settings.hip_platform.as_ref()? == "hcc";
    is_outdated.then(|| Diagnostic::new("HIP_PLATFORM=hcc is deprecated; use HIP_PLATFORM=amd"))
}

pub(super) fn deprecations(call: &Invocation) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (row, advice) in DEPRECATED {
        if call.args.iter().any(|arg| arg.is_spelled(*row)) {
            let option = row.spelling.trim_end_matches('=');
            let message = format!("the {option} option has been deprecated; {advice}");
            warnings.push(Diagnostic::new(message));
        }
    }
    warnings
}
