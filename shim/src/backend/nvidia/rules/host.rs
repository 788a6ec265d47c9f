//! Hands every option that no other rule knows to the host's compiler.
//!
//! gcc refuses by name what it does not know. MSVC would only warn, so there we refuse it.

use bstr::{BString, ByteSlice};

use super::context::{Context, no_equivalent};
use super::{defaults, device, dialect, files, link, macros, needless, sccache, warnings};
use crate::backend::nvidia::escape::for_host;
use crate::backend::nvidia::options::is_nvccs;
use crate::backend::nvidia::options_files::is_written_for_nvcc;
use crate::base::{Os, Result};
use crate::clang::opt;
use crate::cmdline::arg::Meaning;
use crate::cmdline::table::look_up;
use crate::cmdline::{Arg, Edit, Place};

/// Clang's options that gcc spells differently. An empty string drops an option that gcc has no
/// separate switch for.
const FOR_GCC: &[(&str, &str)] = &[
    ("-fapprox-func", ""),
    ("-fno-approx-func", "-fno-unsafe-math-optimizations"),
    ("-fno-honor-nans", ""),
    ("-fno-honor-infinities", ""),
    ("-fhonor-nans", "-fno-finite-math-only"),
    ("-fhonor-infinities", "-fno-finite-math-only"),
    ("-ffp-contract=fast-honor-pragmas", "-ffp-contract=fast"),
    ("-ffp-model=aggressive", "-ffast-math"),
    ("-ffp-model=fast", "-funsafe-math-optimizations"),
    ("-ffp-model=precise", "-fno-fast-math -ffp-contract=on"),
    (
        "-ffp-model=strict",
        "-fno-fast-math -ffp-contract=off -frounding-math",
    ),
    ("-stdlib=libstdc++", ""),
    ("-fcolor-diagnostics", "-fdiagnostics-color=always"),
    ("-fno-color-diagnostics", "-fdiagnostics-color=never"),
    ("-fopenmp=libgomp", "-fopenmp"),
    ("-gline-tables-only", "-g1"),
    ("-gmlt", "-g1"),
];

/// gcc's options and their MSVC equivalents. An empty string drops an option for what Windows always does.
const FOR_MSVC: &[(&str, &str)] = &[
    ("-Wall", "/W3"),
    ("-Wextra", "/W4"),
    ("-fopenmp", "/openmp"),
    ("-ffast-math", "/fp:fast"),
    ("-ffp-contract=off", "/fp:precise"),
    ("-fno-rtti", "/GR-"),
    ("-fexceptions", "/EHsc"),
    ("-mavx", "/arch:AVX"),
    ("-mavx2", "/arch:AVX2"),
    ("-gline-tables-only", "/Z7"),
    ("-fPIC", ""),
    ("-fpic", ""),
    ("-pthread", ""),
];

/// Options that matter to device code too, each with nvcc's option for the device code.
const ALSO_FOR_DEVICE: &[(&str, &str)] =
    &[("-gline-tables-only", "-lineinfo"), ("-gmlt", "-lineinfo")];

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    let call = context.call;
    let is_needed = |arg: &Arg| needless::reason(call, arg).is_none();
    for (index, arg) in call
        .indexed()
        .filter(|(_, arg)| is_left_over(arg) && is_needed(arg))
    {
        if arg.text().is_empty() || arg.meaning == Meaning::EndOfOptions {
            edits.push(Edit::remove(index, "nvcc would take it for a file"));
            continue;
        }
        let host_words = host_words(context.os(), arg)?;
        let mut words = Vec::new();
        let mut why = "the host's compiler does not need it";
        if !host_words.is_empty() {
            words.push(for_host(host_words));
            why = "for the host's compiler";
        }
        if let Some((_, option)) = look_up(ALSO_FOR_DEVICE, arg.text()) {
            words.push(option.into());
            why = "for the host's compiler, and the same for device code";
        }
        edits.push(Place::Instead(index).put(words, why));
    }
    Ok(edits)
}

fn is_left_over(arg: &Arg) -> bool {
    let groups = [
        macros::OPTIONS,
        dialect::STANDARD,
        dialect::LEVELS,
        defaults::OWN_OPTIONS,
        link::OPTIONS,
        sccache::OPTIONS,
        &[opt::x, opt::emit_static_lib],
    ];
    let is_taken = arg.is_input()
        || groups.iter().any(|names| arg.is_any(names))
        || files::translates(arg)
        || device::translates(arg)
        || warnings::translates(arg)
        || is_nvccs(arg)
        // An unknown option that was written for nvcc may belong to a later nvcc.
        || (arg.meaning == Meaning::Unknown && is_written_for_nvcc(arg));
    !is_taken
}

fn host_words(os: Os, arg: &Arg) -> Result<Vec<BString>> {
    let mut words = arg.texts();
    if arg.is(opt::Xarch_host) {
        words.remove(0);
        // nvcc has the host's compiler preprocess the GPU's pass too.
        if !["-f", "-m", "-W", "-g"]
            .iter()
            .any(|it| words[0].starts_with_str(it))
        {
            return Err(no_equivalent(arg).note("it would reach the GPU's pass too"));
        }
    }
    let table = if os.is_windows() { FOR_MSVC } else { FOR_GCC };
    match look_up(table, &words[0]) {
        Some((_, others)) => Ok(others.split_whitespace().map(BString::from).collect()),
        None if os.is_windows() => Err(no_equivalent(arg)
            .note("on Windows the host's compiler is MSVC")
            .fix("pass MSVC's own option, as in -Xcompiler /W4")),
        None => Ok(words),
    }
}
