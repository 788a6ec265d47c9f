//! The runs of clang from which a compiler cache's digest is made.

use super::dependencies::chooses_output;
use super::rules::Context;
use crate::backend::amd::invocation::Invocation;
use crate::backend::compiler_cache::Cache;
use crate::clang::opt;
use crate::clang::table::quietly;
use crate::cmdline::edit::{Change, Edited};
use crate::cmdline::{Arg, Name, Place, Query};
use crate::plan::{CacheDigest, SCRATCH};

/// Options that name or shape an output file, besides those that `chooses_output` covers.
const SHAPE_OUTPUT: &[Name] = &[
    opt::MT,
    opt::MQ,
    opt::P,
    opt::gpu_bundle_output,
    opt::foptimization_record_file_EQ,
    opt::ftime_trace_EQ,
    opt::serialize_diagnostics,
];

/// The new driver's `-E` runs the device passes too, and throws their text away.
pub(super) fn spare_device_passes(context: &Context, cache: &Cache) -> Option<Change> {
    let call = context.call;
    let are_wasted = call.builds_host() && call.builds_device() && context.uses_new_driver();
    let why = "the cache gets the device passes in a digest";
    let edit = Place::Back.put(quietly(["--offload-host-only"]), why);
    (are_wasted && !cache.is_launcher()).then(|| edit.by("compiler cache"))
}

pub(super) fn of(context: &Context, cache: &Cache, changes: &[Change]) -> CacheDigest {
    let call = context.call;
    let is_left_out = |arg: &Arg| chooses_output(arg) || arg.is_any(SHAPE_OUTPUT);
    let run = |added: &[&str]| Edited::variant(&call.args, changes, is_left_out, added);

    let object = format!("{SCRATCH}/object");
    let list_jobs = run(&["-###", "-w", "-c", "-o", &object]);
    let hides_passes =
        (call.builds_device() && context.uses_new_driver()) || call.offloads_otherwise();
    let mut preprocess = Vec::new();
    if hides_passes {
        preprocess.push(run(&["-E", "-w", "--offload-device-only"]));
    }
    if cache.overlooks_assemblers_files() {
        let the_rest = hides_passes.then_some("--offload-host-only");
        preprocess.push(run(&[&["-E", "-w"], the_rest.as_slice()].concat()));
    }
    let output = call.seen().value(opt::o).map(|it| it.as_ref());
    // The linker wrapper runs lld by itself.
    let mut programs = vec![context.clang.program.path.clone()];
    programs.extend(context.clang.tool(context.machine, "lld"));
    let why = "the device linker may read files that no job names";
    CacheDigest {
        blind_spot: may_feed_device_linker(call).then_some(why),
        ..cache.digest(context.machine, output, programs, list_jobs, preprocess)
    }
}

/// Whether an option may make the device linker read more files, such as a library or a script. The
/// options of its optimizer cannot.
fn may_feed_device_linker(call: &Invocation) -> bool {
    let is_for_optimizer = |arg: &Arg| {
        let word = arg.words.last().map_or(b"".as_slice(), |it| &it.text);
        ["--lto-", "-plugin-opt=", "--plugin-opt=", "-mllvm="]
            .iter()
            .any(|start| word.starts_with(start.as_bytes()))
    };
    let mut for_linker = call.seen().all(opt::Xoffload_linker);
    !call.summary.is_relocatable && !for_linker.all(is_for_optimizer)
}
