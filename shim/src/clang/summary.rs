//! What a command's options ask of clang, worked out once.

use bstr::ByteSlice;
use serde::Serialize;

use super::{opt, triple};
use crate::cmdline::{Arg, Name, Query};

/// Options that make clang answer and exit, even when it has inputs. So do most `-print-` options.
const QUESTIONS: &[Name] = &[
    opt::version,
    opt::help,
    opt::help_hidden,
    opt::dumpmachine,
    opt::dumpversion,
    opt::autocomplete_EQ,
];
const PRINTS_AND_GOES_ON: &[Name] = &[opt::print_rocm_search_dirs, opt::print_ivar_layout];

const STOPS_BEFORE_LINKING: &[Name] = &[
    opt::c,
    opt::S,
    opt::fsyntax_only,
    opt::precompile,
    opt::analyze,
    opt::emit_ast,
    opt::emit_cir,
    opt::extract_api,
    opt::module_file_info,
    opt::verify_pch,
    opt::rewrite_objc,
    opt::rewrite_legacy_objc,
    opt::fmodule_header,
    opt::fmodule_header_EQ,
];

/// Options that clang counts as inputs to the linker.
pub(crate) const LINKER_INPUTS: &[Name] = &[opt::l, opt::Wl_COMMA, opt::Xlinker];

const OMITS_RUNTIME: &[Name] = &[opt::no_hip_rt, opt::nostdlib, opt::r, opt::emit_static_lib];

/// Where clang stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Phase {
    /// No input: clang is asked for a version, a path or the like.
    Query,
    Dependencies,
    Preprocess,
    Compile,
    Link,
}

/// Which passes of a HIP compile run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Host,
    Device,
    Both,
}

/// What the last `-O` option says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Optimization {
    Unspecified,
    Off,
    On,
}

/// The options that many rules depend on. It says nothing about the languages of the inputs.
#[derive(Clone, Debug)]
pub(crate) struct Summary {
    pub phase: Phase,
    /// `None` unless an option chooses.
    pub side: Option<Side>,
    pub optimization: Optimization,
    /// `-fgpu-rdc`.
    pub is_relocatable: bool,
    /// `-r`.
    pub is_partial_link: bool,
    pub asks_for_hip_link: bool,
    pub allows_runtime: bool,
    pub allows_gpu_headers: bool,
    pub allows_device_libraries: bool,
    /// `--hipstdpar`, with which clang takes C and C++ for HIP.
    pub offloads_algorithms: bool,
    pub has_openmp: bool,
    /// SYCL, OpenMP with its targets named, or a GPU as the main target.
    pub offloads_otherwise: bool,
    /// Whether the main target or an offload target has the triple of an AMD GPU.
    pub names_amd_triple: bool,
    /// `-w`.
    pub silences_warnings: bool,
}

impl Summary {
    pub(crate) fn of(args: &[Arg]) -> Self {
        let is_on_unless_off = |on: Name, off: Name| args.switch(on, off).unwrap_or(true);
        let is_for_amd_gpu = args
            .value(opt::target_EQ)
            .is_some_and(|it| triple::is_amdgpu(it));
        let offload_triples = args.value(opt::offload_targets_EQ).unwrap_or_default();
        Self {
            phase: phase(args),
            side: side(args),
            optimization: optimization(args),
            is_relocatable: args.switch(opt::fgpu_rdc, opt::fno_gpu_rdc) == Some(true),
            is_partial_link: args.has(opt::r),
            asks_for_hip_link: args.has(opt::hip_link),
            allows_runtime: !args.has_any(OMITS_RUNTIME),
            allows_gpu_headers: is_on_unless_off(opt::offload_inc, opt::no_offload_inc),
            allows_device_libraries: is_on_unless_off(opt::offloadlib, opt::no_offloadlib),
            offloads_algorithms: args.has(opt::hipstdpar),
            has_openmp: args
                .last_of(&[opt::fopenmp, opt::fopenmp_EQ, opt::fno_openmp])
                .is_some_and(|last| !last.is(opt::fno_openmp)),
            offloads_otherwise: args.has_any(&[opt::fsycl, opt::offload_targets_EQ])
                || is_for_amd_gpu,
            names_amd_triple: is_for_amd_gpu
                || offload_triples.split_str(",").any(triple::is_amdgpu),
            silences_warnings: args.has(opt::w),
        }
    }
}

impl Phase {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Query => "query",
            Self::Dependencies => "dependencies",
            Self::Preprocess => "preprocess",
            Self::Compile => "compile",
            Self::Link => "link",
        }
    }
}

pub(crate) fn phase(args: &[Arg]) -> Phase {
    let has_input = args.iter().any(Arg::is_input) || args.has_any(LINKER_INPUTS);
    if !has_input || args.iter().filter_map(Arg::name).any(is_question) {
        return Phase::Query;
    }
    phase_of_work(args, STOPS_BEFORE_LINKING)
}

/// For a command that is no query. The earliest phase that an option asks for wins, wherever it stands.
pub(crate) fn phase_of_work(args: &[Arg], stops_before_linking: &[Name]) -> Phase {
    if args.has_any(&[opt::M, opt::MM]) {
        Phase::Dependencies
    } else if args.has(opt::E) {
        Phase::Preprocess
    } else if args.has_any(stops_before_linking) {
        Phase::Compile
    } else {
        Phase::Link
    }
}

/// What the last option for an rpath says.
pub(crate) fn wants_rpath(args: &[Arg]) -> Option<bool> {
    let last = args.last_of(&[opt::frtlib_add_rpath, opt::fno_rtlib_add_rpath])?;
    // Clang's table makes the negative form of --offload-add-rpath an alias of the positive one.
    Some(last.is(opt::frtlib_add_rpath) && last.text() != "--no-offload-add-rpath")
}

fn is_question(name: Name) -> bool {
    let stem = name.spelling().trim_start_matches('-');
    let prints_and_exits = stem.starts_with("print-") && !PRINTS_AND_GOES_ON.contains(&name);
    prints_and_exits || QUESTIONS.contains(&name)
}

fn side(args: &[Arg]) -> Option<Side> {
    args.iter().rev().find_map(|arg| match arg.name()? {
        opt::offload_host_only => Some(Side::Host),
        opt::offload_device_only => Some(Side::Device),
        opt::offload_host_device => Some(Side::Both),
        _ => None,
    })
}

fn optimization(args: &[Arg]) -> Optimization {
    match args.last_of(&[opt::O, opt::O0, opt::O4, opt::Ofast]) {
        None => Optimization::Unspecified,
        Some(level) if level.is(opt::O0) => Optimization::Off,
        Some(_) => Optimization::On,
    }
}
