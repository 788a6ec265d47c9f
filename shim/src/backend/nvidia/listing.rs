//! Runs of nvcc that only list files. Its `-E` shows what one GPU's pass reads, and takes no `-MD`.
//! But its `-M` names the files of every pass.

use bstr::BString;

use super::options;
use super::rules::Context;
use super::targets::gencode_options;
use crate::base::{Diagnostic, Result};
use crate::clang::summary::Phase;
use crate::clang::{device_rules, opt};
use crate::cmdline::edit::{Change, Edited};
use crate::cmdline::{Edit, Name, Place, Query};

const RULE: &str = "dependencies";

const CHOOSE_PRODUCT: &[Name] = &[
    opt::c,
    opt::E,
    opt::offload_device_only,
    options::stops_early,
    opt::o,
];
const ASK_FOR_RULES: &[Name] = &[opt::MD, opt::MMD];
const SHAPE_RULES: &[Name] = &[opt::MF, opt::MP, opt::MT, opt::MQ];

pub fn for_digest(context: &Context, changes: &[Change]) -> Vec<BString> {
    let left_out = [CHOOSE_PRODUCT, ASK_FOR_RULES, SHAPE_RULES].concat();
    arguments(
        context,
        changes,
        &left_out,
        &["-M", "-MT", device_rules::MARK],
    )
}

/// For `-E -MD`, as sccache runs it: gives the run that writes the rules, and takes that from the main one.
pub fn set_aside(context: &Context, changes: &mut Vec<Change>) -> Result<Option<Vec<BString>>> {
    let args = &context.call.args;
    if context.call.phase != Phase::Preprocess || !args.has_any(ASK_FOR_RULES) {
        return Ok(None);
    }
    if !args.has(opt::MF) {
        return Err(
            Diagnostic::new("with -E, nvcc has no name for the dependency file").fix("pass -MF"),
        );
    }
    let action = if args.has(opt::MMD) { "-MM" } else { "-M" };
    let run = arguments(
        context,
        changes,
        &[CHOOSE_PRODUCT, ASK_FOR_RULES].concat(),
        &[action],
    );
    let why = "nvcc cannot list dependencies while it preprocesses, so an earlier run does";
    leave_out(
        context,
        changes,
        &[ASK_FOR_RULES, SHAPE_RULES].concat(),
        why,
    );
    Ok(Some(run))
}

fn arguments(
    context: &Context,
    changes: &[Change],
    left_out: &[Name],
    added: &[&str],
) -> Vec<BString> {
    let mut changes = changes.to_vec();
    leave_out(context, &mut changes, left_out, "");
    if context.call.phase == Phase::Preprocess {
        let further_targets = context.targets.offloaded.get(1..).unwrap_or_default();
        changes.push(
            Place::Back
                .put(gencode_options(further_targets), "")
                .by(RULE),
        );
    }
    changes.push(Place::Back.put(added.iter().copied(), "").by(RULE));
    Edited::new(&context.call.args, changes).expanded()
}

fn leave_out(context: &Context, changes: &mut Vec<Change>, names: &[Name], why: &str) {
    let indices = context.indices(|arg| arg.is_any(names));
    changes
        .retain(|it| !matches!(it.edit.place, Place::Instead(index) if indices.contains(&index)));
    changes.extend(
        indices
            .iter()
            .map(|index| Edit::remove(*index, why).by(RULE)),
    );
}
