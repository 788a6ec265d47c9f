//! Splits `--emit-static-lib` into runs that make the objects, and a last run that only archives
//! them. With that option, the new driver compiles the host pass as if there were no GPU, and links
//! no device code. The old driver would store an input archive as a member.

use bstr::BString;

use super::dependencies::with_extension;
use super::invocation::Input;
use super::rules::{Context, streams};
use crate::base::{Diagnostic, Result, text};
use crate::clang::language::Language;
use crate::clang::opt;
use crate::clang::summary::{LINKER_INPUTS, Phase};
use crate::cmdline::edit::{Change, Edited};
use crate::cmdline::{Edit, Place, Query};
use crate::fatbin::contents::Driver;
use crate::plan::SCRATCH;

const RULE: &str = "static library";

/// Every run gets all of the command's options, and uses only some.
const QUIET: &str = "-Wno-unused-command-line-argument";

/// The options of the partial link. The libraries of profiles and sanitizers are left to the program's link.
const JOIN: &[&str] = &[
    "-r",
    "-no-hip-rt",
    "-noprofilelib",
    "-fno-sanitize-link-runtime",
];

/// Some of the inputs, and the object that a run of their own makes of them.
struct Part {
    inputs: Vec<Input>,
    object: BString,
    action: &'static [&'static str],
}

pub(super) fn is_divided(context: &Context) -> bool {
    let call = context.call;
    let has_device_code = call.builds_device() || !call.link_inputs.rdc_objects.is_empty();
    call.phase() == Phase::Link
        && call.args.has(opt::emit_static_lib)
        && has_device_code
        && (context.uses_new_driver() || call.link_inputs.has_archive_of(Driver::Old))
        && context.clang.capabilities.archives_without_offloading
        && !call.args.has(opt::_HASH_HASH_HASH)
}

/// Gives the runs that come first, and the changes for the one that archives.
pub(super) fn divide(
    context: &Context,
    mut changes: Vec<Change>,
) -> Result<(Vec<Vec<BString>>, Vec<Change>)> {
    if !is_divided(context) {
        return Ok((Vec::new(), changes));
    }
    if !streams::drained_inputs(context).is_empty() {
        let message = "this clang cannot make a static library from a source in a pipe";
        return Err(Diagnostic::new(message).fix("compile the source with -c first"));
    }
    let parts = parts(context);
    let runs = parts
        .iter()
        .map(|part| run_for(context, &changes, part))
        .collect();

    let is_in_part = |index: usize| {
        parts
            .iter()
            .flat_map(|it| &it.inputs)
            .any(|it| it.index == index)
    };
    changes.retain(|it| !matches!(it.edit.place, Place::Instead(index) if is_in_part(index)));
    let why = "this clang's --emit-static-lib mishandles device code, so that is built first";
    let mut edits = vec![Place::Back.put([QUIET], why)];
    for Part { inputs, object, .. } in &parts {
        let words = ["-x".into(), "none".into(), object.clone()];
        edits.push(Place::Instead(inputs[0].index).put::<BString>(words, why));
        edits.extend(inputs[1..].iter().map(|it| Edit::remove(it.index, why)));
    }
    changes.extend(edits.into_iter().map(|edit| edit.repair().by(RULE)));
    Ok((runs, changes))
}

fn parts(context: &Context) -> Vec<Part> {
    let call = context.call;
    let object_of = |input: &Input| {
        let name = context.machine.path(call.file(input)).name();
        format!("{SCRATCH}/{name}-{}.o", input.index).into()
    };
    if call.summary.is_relocatable {
        let whole = call.inputs.first().map(|first| Part {
            inputs: call.inputs.clone(),
            object: object_of(first),
            action: JOIN,
        });
        return Vec::from_iter(whole);
    }
    // Every source gets a run, HIP or not, so that no `-x` is needed after the objects that replace them.
    let sources = call
        .inputs
        .iter()
        .filter(|it| it.language != Language::Linked);
    let alone = |source: &Input| Part {
        inputs: vec![*source],
        object: object_of(source),
        action: &["-c"],
    };
    sources.map(alone).collect()
}

fn run_for(context: &Context, changes: &[Change], part: &Part) -> Vec<BString> {
    let call = context.call;
    let is_own = |index: usize| part.inputs.iter().any(|it| it.index == index);
    let mut edits = Vec::new();
    for (index, arg) in call.indexed() {
        // `--emit-static-lib` ignores the linker's options, and a partial link would not.
        let is_for_last_run =
            arg.is_any(LINKER_INPUTS) || arg.is_any(&[opt::emit_static_lib, opt::o]);
        if is_for_last_run || (arg.is_input() && !is_own(index)) {
            edits.push(Edit::remove(index, "for another run"));
        }
    }
    if part.action == JOIN {
        edits.push(Place::Front.put(["-Wl,--whole-archive"], "nothing refers to the members yet"));
    }
    edits.push(Place::Back.put(side_files(context), "they are named after the library"));
    edits.push(Place::Back.put([part.action, &[QUIET, "-o"]].concat(), "this run's step"));
    edits.push(Place::Back.put([part.object.clone()], "this run's output"));

    let mut changes = changes.to_vec();
    changes.extend(edits.into_iter().map(|edit| edit.by(RULE)));
    Edited::new(&call.args, changes).expanded()
}

/// Left alone, the dependency file and the files for coverage and debugging would go beside the
/// temporary object.
fn side_files(context: &Context) -> Vec<BString> {
    let args = context.call.seen();
    let library = args.value(opt::o).unwrap_or("a.out".into());
    let mut words: Vec<BString> = Vec::new();
    if !args.has(opt::dumpdir) {
        words.extend(["-dumpdir".into(), text::joined(library, "-")]);
    }
    let lists_dependencies = args.has_any(&[opt::MD, opt::MMD]);
    if lists_dependencies && !args.has(opt::MF) {
        words.extend(["-MF".into(), with_extension(context.machine, library, ".d")]);
    }
    if lists_dependencies && !args.has_any(&[opt::MT, opt::MQ]) {
        words.extend(["-MQ".into(), library.into()]);
    }
    words
}
