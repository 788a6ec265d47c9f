//! Runs of nvcc that compile nothing. nvcc's `-E` shows only one GPU's pass, and cannot be combined
//! with `-MD`. Its `-M` preprocesses for every pass.

use bstr::BString;

use super::options::{ASK_FOR_RULES, CHOOSE_PRODUCT, SHAPE_RULES};
use super::rules::Context;
use super::rules::audit::KEEP;
use super::rules::device::portable_ptx_option;
use super::targets::gencode_options;
use crate::backend::compiler_cache::Cache;
use crate::base::{Diagnostic, Result};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::edit::{Change, Edited, leave_out};
use crate::cmdline::{Arg, Name, Place, Query};
use crate::plan::{CacheDigest, SCRATCH};

const RULE: &str = "dependencies";

pub(super) fn cache_digest(context: &Context, cache: &Cache, changes: &[Change]) -> CacheDigest {
    let call = context.call;
    let left_out = [CHOOSE_PRODUCT, ASK_FOR_RULES, SHAPE_RULES].concat();
    // With `KEEP`, nvcc's intermediate files have the same names in every run.
    let run = |action: &[&str]| {
        let added = [action, &KEEP].concat();
        arguments(context, changes, &left_out, &added)
    };
    let list_jobs = run(&["--dryrun", "-c", "-o", &format!("{SCRATCH}/object")]);
    let mut preprocess = Vec::new();
    if call.compiles_cuda() {
        preprocess.push(run(&["-M", "-o", &format!("{SCRATCH}/rules")]));
    }
    let output = call.output().map(AsRef::as_ref);
    let programs = vec![context.cuda.nvcc.clone()];
    cache.digest(context.machine, output, programs, list_jobs, preprocess)
}

/// For `-E -MD`, as sccache runs it: returns a separate run that writes the make rules, and removes
/// the dependency options from the main run.
pub(super) fn set_aside(
    context: &Context,
    changes: &mut Vec<Change>,
) -> Result<Option<Vec<BString>>> {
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
    let left_out = [CHOOSE_PRODUCT, ASK_FOR_RULES].concat();
    let run = arguments(context, changes, &left_out, &[action]);
    let why = "nvcc cannot list dependencies while it preprocesses, so an earlier run does";
    let is_for_rules = |it: &Arg| it.is_any(ASK_FOR_RULES) || it.is_any(SHAPE_RULES);
    leave_out(args, changes, is_for_rules, RULE, why);
    Ok(Some(run))
}

fn arguments(
    context: &Context,
    changes: &[Change],
    left_out: &[Name],
    added: &[&str],
) -> Vec<BString> {
    let mut changes = changes.to_vec();
    if context.call.phase == Phase::Preprocess {
        let further_targets = context.targets.offloaded.get(1..).unwrap_or_default();
        let mut options = gencode_options(further_targets);
        options.extend(portable_ptx_option(context));
        changes.push(Place::Back.put(options, "").by(RULE));
    }
    let is_left_out = |it: &Arg| it.is_any(left_out);
    Edited::variant(&context.call.args, &changes, is_left_out, added)
}
