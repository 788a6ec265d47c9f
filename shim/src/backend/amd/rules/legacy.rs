//! Options and variables that only hipcc knows.

use bstr::ByteSlice;

use super::{Context, Edit, Place};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::vars;
use crate::clang::language::Language;
use crate::clang::program::Clang;
use crate::cmdline::arg::Meaning;
use crate::cmdline::query::Query;

/// Each deprecated spelling, with what to do about it.
const DEPRECATED: &[(&str, &str)] = &[
    ("--amdgpu-target=", "use --offload-arch"),
    ("--amdhsa-code-object-version=", "use -mcode-object-version"),
    ("-use-staticlib", "it has no effect"),
    ("-use-sharedlib", "it has no effect"),
    ("--hipcc-func-supp", "it is the default"),
    (
        "--hipcc-no-func-supp",
        "pass the -mllvm inlining options yourself",
    ),
];

pub fn translate(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let mut edits = Vec::new();
    for (index, arg) in context.args() {
        let instead = Place::Instead(index);
        edits.push(match arg.name() {
            "--genco" => instead.put(["--cuda-device-only"], "clang's name for --genco"),
            "--amdhsa-code-object-version=" if call.compiles_hip() || call.links_device_code() => {
                instead.put(
                    [[b"-mcode-object-version=", arg.value().as_bytes()].concat()],
                    "clang's name for it",
                )
            }
            "-help" if arg.text() == "-h" => instead.put(["--help"], "clang's name for -h"),
            "-print-rocm-search-dirs" | "--short-version" | "--cxxflags" | "--ldflags" => {
                Edit::remove(index, "answered by hipshim")
            }
            "--amdhsa-code-object-version=" | "-use-staticlib" | "-use-sharedlib" => {
                Edit::remove(index, "not for clang")
            }
            name if name.starts_with("--hipcc") => Edit::remove(index, "not for clang"),
            _ => continue,
        });
    }
    let compatibility = hcc_compatibility_flags(context.machine, context.clang);
    if call.is_hipcc()
        && !compatibility.is_empty()
        && call.any(|language| language == Language::Cxx || language.is_hip())
    {
        edits.push(Place::Front.put(
            compatibility.iter().copied(),
            "asked for by HIP_CLANG_HCC_COMPAT_MODE",
        ));
    }
    let inlines_all = call
        .args
        .switch("--hipcc-no-func-supp", "--hipcc-func-supp")
        == Some(true);
    let is_unoptimized = call
        .optimization_level()
        .is_some_and(|level| level.name() == "-O0");
    if inlines_all && !is_unoptimized && call.compiles_hip() {
        let options = [
            "-mllvm",
            "-amdgpu-early-inline-all=true",
            "-mllvm",
            "-amdgpu-function-calls=false",
        ];
        edits.push(Place::Front.put(options, "asked for by --hipcc-no-func-supp"));
    }
    Ok(edits)
}

pub fn hcc_compatibility_flags(machine: &dyn Machine, clang: &Clang) -> &'static [&'static str] {
    const FLAGS: &[&str] = &[
        "-Xclang",
        "-fallow-half-arguments-and-returns",
        "-D__HIP_HCC_COMPAT_MODE__=1",
    ];
    match machine
        .variable(vars::HIP_CLANG_HCC_COMPAT_MODE)
        .is_some_and(|value| value == "1")
    {
        true if !clang.capabilities.allows_half_arguments => FLAGS,
        // Clang 16 allows half arguments everywhere, and rejects the option.
        true => &FLAGS[2..],
        false => &[],
    }
}

pub fn warnings(context: &Context) -> Vec<Diagnostic> {
    let is_used = |deprecated: &str| {
        context.args().any(|(_, arg)| matches!(arg.meaning, Meaning::Option { spelling, .. } if spelling == deprecated))
    };
    let warn = |(spelling, advice): &(&str, &str)| {
        Diagnostic::new(format!(
            "the {} option has been deprecated; {advice}",
            spelling.trim_end_matches('=')
        ))
    };
    DEPRECATED
        .iter()
        .filter(|(spelling, _)| is_used(spelling))
        .map(warn)
        .collect()
}
