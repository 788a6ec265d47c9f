//! Tells nvcc the language of the sources, and takes out those that have a run of their own.

use bstr::{BStr, BString};

use super::context::Context;
use super::link;
use crate::backend::nvidia::escape;
use crate::backend::nvidia::language_split::SeparateRun;
use crate::backend::nvidia::options;
use crate::backend::nvidia::source::{Language, is_binary};
use crate::base::{Diagnostic, Result};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::edit::Change;
use crate::cmdline::{Arg, Edit, Place, Query};

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (call, language_split) = (context.call, context.language_split);
    let mut edits = language(context);
    for input in &call.inputs {
        let is_aside = language_split.separate_at(input.index).is_some();
        if input.kind.is_source() {
            escape::check_file_name(context.os(), call.file(input))?;
        }
        if call.phase == Phase::Link {
            continue;
        }
        if is_aside {
            edits.push(Edit::remove(
                input.index,
                "an earlier run of nvcc compiles it",
            ));
        } else if !input.kind.is_source() && language_split.language.is_some() {
            require_binary(call.file(input))?;
            let why = "nothing is linked, and nvcc would take it for a source";
            edits.push(Edit::remove(input.index, why));
        }
    }
    Ok(edits)
}

/// Fails unless the file is an object or a library. Anything else is likely a misspelt source or MSVC option.
fn require_binary(file: &BStr) -> Result<()> {
    if is_binary(file) {
        return Ok(());
    }
    let error = Diagnostic::new(format!("cannot tell the language of '{file}'"));
    Err(error.fix("put -x hip before it, or -Xcompiler if it is an option"))
}

fn language(context: &Context) -> Vec<Edit> {
    let args = &context.call.args;
    let typed: Vec<&Arg> = args.all(opt::x).collect();
    let wanted = context.language_split.language.map(Language::name);
    if let [only] = typed.as_slice()
        && wanted.is_some_and(|name| only.texts() == ["-x", name])
    {
        return Vec::new();
    }
    let why = "nvcc takes one -x, for all of its inputs";
    let mut edits = Edit::remove_all(args, |arg| arg.is(opt::x), why);
    if let Some(name) = wanted {
        let why = "nvcc would not know the sources' language by their names";
        edits.push(Place::Front.put(["-x", name], why));
    }
    edits
}

/// The changes for a run that compiles only this source. The edits' reasons are never shown, so
/// they are empty.
pub(super) fn for_separate_run(
    Context { call, .. }: &Context,
    shared: &[Change],
    separate: &SeparateRun,
) -> Vec<Change> {
    let is_unwanted = |(index, arg): &(usize, &Arg)| {
        let is_other_input = arg.is_input() && *index != separate.input.index;
        let is_for_link =
            arg.is_any(link::OPTIONS) || arg.is_any(&[options::joins_inputs, opt::emit_static_lib]);
        let is_for_result = arg.is(opt::o) || arg.text() == "-run" || arg.text() == "--run";
        is_other_input
            || is_for_link
            || arg.is(opt::x)
            || (is_for_result && separate.object.is_some())
    };
    let unwanted = call.indexed().filter(is_unwanted);
    let mut edits: Vec<Edit> = unwanted.map(|(index, _)| Edit::remove(index, "")).collect();
    if let Some(language) = separate.language {
        edits.push(Place::Front.put(["-x", language.name()], ""));
    }
    if let Some(object) = &separate.object {
        let words: [BString; 3] = ["-c".into(), "-o".into(), object.clone()];
        edits.push(Place::Back.put(words, ""));
    }
    let own = edits.into_iter().map(|edit| edit.by("language"));
    shared.iter().cloned().chain(own).collect()
}
