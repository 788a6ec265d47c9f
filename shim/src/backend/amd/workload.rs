//! Describes a command to whoever decides how it is run.

use super::rules::{Context, streams};
use super::static_library;
use crate::backend::hipcc_options;
use crate::clang::language::Language;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::{Arg, Name, Query};
use crate::plan::{Driver, Workload};

const CLANG: Driver = Driver {
    name: "clang",
    lists_jobs: true,
    reads_response_files: true,
    cleans_up: true,
    jobs_option: "--offload-jobs=",
};

/// With these, the driver does more than run its jobs, or lists other jobs than it would run.
const NEEDS_THE_DRIVER: &[Name] = &[
    opt::_HASH_HASH_HASH,
    opt::v,
    opt::save_temps_EQ,
    opt::save_stats_EQ,
    opt::include_pch,
    opt::MJ,
    opt::gen_cdb_fragment_path,
    opt::fproc_stat_report,
    opt::fproc_stat_report_EQ,
    opt::fdriver_only,
    opt::working_directory,
    opt::time,
];

pub(super) fn of(context: &Context) -> Workload {
    let Context {
        machine,
        call,
        facts,
        ..
    } = *context;
    let streams = streams::drained_inputs(context).into_iter();
    let has_hip_source = call.any(|language| language == Language::Hip);
    let inputs = call.args.iter().filter(|arg| arg.is_input());
    let divided = call
        .args
        .last_of(&[opt::emit_static_lib])
        .filter(|_| static_library::is_divided(context));
    // Without a host pass, no job names the dependency file.
    let unlisted = call
        .seen()
        .last_of(&[opt::MD, opt::MMD])
        .filter(|_| !call.builds_host());
    // `-fno-crash-diagnostics` is an alias of `-gen-reproducer=off`.
    let reproducer = call.seen().last_of(&[opt::gen_reproducer_EQ]);
    let reproducer =
        reproducer.filter(|it| !it.text().starts_with(b"-fno-") && it.value() != "off");
    let option_needing_driver = divided
        .or(unlisted)
        .or(reproducer)
        .or(call.seen().last_of(NEEDS_THE_DRIVER));
    let split_flag = call.args.last_of(&[hipcc_options::split_compile]);
    let has_device_code = has_hip_source || call.link_inputs.leading().next().is_some();
    let links_device_code = call.links_device_code() && has_device_code;
    let writes_assembly = links_device_code && !context.uses_new_driver();
    Workload {
        driver: &CLANG,
        phase: call.phase(),
        output: call.args.nonempty_value(opt::o).map(|it| machine.path(it)),
        compiles_hip_source: has_hip_source && call.phase() >= Phase::Compile,
        links_device_code,
        assembly_option: writes_assembly.then_some("-fhip-dump-offload-linker-script"),
        inputs: inputs.map(|arg| machine.path(arg.text())).collect(),
        streams: streams.map(|(_, stream)| stream).collect(),
        writes_to_stdout: call.stdout_is_product(),
        option_needing_driver: option_needing_driver.map(|arg| arg.text().into()),
        jobs_flag: hipcc_options::jobs_flag(call.seen()),
        compiler_takes_jobs_flag: facts.clang_takes_jobs_flag,
        split_flag: split_flag.map(|arg| arg.value().into()),
        compiler_spaces_empty_rules: context.clang.capabilities.spaces_empty_rules,
        compiler_precompiles_cxx20: context.clang.capabilities.precompiles_cxx20,
        refuses_colour: call.seen().iter().any(refuses_colour),
        forces_colour: call.seen().iter().any(forces_colour),
    }
}

fn refuses_colour(arg: &Arg) -> bool {
    arg.is(opt::fno_color_diagnostics)
        || (arg.is(opt::fdiagnostics_color_EQ) && arg.value() == "never")
}

fn forces_colour(arg: &Arg) -> bool {
    arg.is(opt::fcolor_diagnostics)
        || (arg.is(opt::fdiagnostics_color_EQ) && arg.value() == "always")
}
