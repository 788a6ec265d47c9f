//! The options that name files and directories, and others that nvcc has under one spelling only.

use bstr::{BString, ByteSlice};

use super::context::Context;
use crate::backend::nvidia::escape;
use crate::backend::nvidia::options::value_of;
use crate::backend::nvidia::options_files::is_written_for_nvcc;
use crate::base::{Result, text};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::{Arg, Edit, Name, Place};

const SEARCH_PATHS: &[Name] = &[opt::I, opt::L, opt::isystem, opt::include];
const DEPENDENCY_TARGETS: &[Name] = &[opt::MT, opt::MQ];

/// Clang has aliases for these that nvcc lacks.
const SHARED_FLAGS: &[Name] = &[opt::c, opt::E, opt::M, opt::MM, opt::MD, opt::MMD, opt::w];

/// Whether a rule of this file takes care of the option.
pub(super) fn translates(arg: &Arg) -> bool {
    let groups = [SEARCH_PATHS, DEPENDENCY_TARGETS, SHARED_FLAGS];
    groups.iter().any(|names| arg.is_any(names)) || arg.is_any(&[opt::o, opt::MF, opt::help])
}

pub(super) fn search_paths(context: &Context) -> Result<Vec<Edit>> {
    let machine = context.machine;
    let mut edits = Vec::new();
    for (index, arg) in context.call.foreign(SEARCH_PATHS) {
        let path = value_of(arg);
        let is_nvccs_list = path.contains(&b',') && !machine.exists(&machine.path(path));
        let is_quoted_for_nvcc = path.starts_with(b"\"");
        let value = if is_nvccs_list || is_quoted_for_nvcc || is_written_for_nvcc(arg) {
            path.into()
        } else {
            escape::listed_path(context.os(), path)?
        };
        edits.extend(respell(context, index, value));
    }
    Ok(edits)
}

pub(super) fn output(context: &Context) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for (index, arg) in context.call.foreign(&[opt::o]) {
        escape::check_file_name(context.os(), value_of(arg))?;
        edits.extend(respell(context, index, value_of(arg).into()));
    }
    Ok(edits)
}

/// nvcc has no `-MQ`, and keeps only the last `-MT`.
pub(super) fn dependency_targets(context: &Context) -> Result<Vec<Edit>> {
    let indices = context.indices(|arg| arg.is_any(DEPENDENCY_TARGETS));
    let targets = indices
        .iter()
        .map(|index| make_target(&context.call.args[*index]));
    let words = vec!["-MT".into(), bstr::join(" ", targets).into()];
    Ok(context.keep_last(
        &indices,
        words,
        "nvcc takes one -MT, and writes it as it is",
    ))
}

fn make_target(arg: &Arg) -> BString {
    let target = value_of(arg);
    if arg.is(opt::MT) {
        return target.into();
    }
    target
        .replace("$", "$$")
        .replace(" ", r"\ ")
        .replace("#", r"\#")
        .into()
}

pub(super) fn spellings(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let mut edits = Vec::new();
    for (index, arg) in call.foreign(&[opt::MF]) {
        edits.extend(respell(context, index, value_of(arg).into()));
    }
    for (index, arg) in call.foreign(SHARED_FLAGS) {
        let spelling = arg.name().map(Name::spelling);
        edits.push(Place::Instead(index).put(spelling, "nvcc's spelling"));
    }
    for (index, _) in call.foreign(&[opt::help]) {
        edits.push(Place::Instead(index).put(["--help"], "nvcc's spelling"));
    }
    if call.phase == Phase::Query && matches!(call.args.as_slice(), [only] if only.is(opt::v)) {
        edits.push(Place::Instead(0).put(["--version"], "nvcc's -v needs an input"));
    }
    Ok(edits)
}

/// nvcc takes a value in the option's own word only after `=`, or after `-I` or `-L`.
fn respell(context: &Context, index: usize, value: BString) -> Option<Edit> {
    let arg = &context.call.args[index];
    let option = arg.name()?.spelling();
    let is_apart = arg.text() == option;
    let may_join = arg.is_any(&[opt::I, opt::L]) && arg.text().starts_with_str(option);
    let has_sign = arg.text().starts_with(&text::joined(option, "="));
    if (is_apart || may_join || has_sign) && value_of(arg) == value {
        return None;
    }
    Some(Place::Instead(index).put([option.into(), value], "as nvcc needs it written"))
}
