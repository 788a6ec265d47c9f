//! Passes the options for parallel jobs and groups to a clang that can use them, and otherwise removes them.

use super::context::Context;
use crate::backend::hipcc_options;
use crate::base::Result;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::{Arg, Edit, Place, Query};

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    // Clang reads `--offload-jobs` only in the new driver's device link.
    let has_device_link =
        call.phase() == Phase::Link || (call.builds_device() && !call.summary.is_relocatable);
    let uses_offload_jobs =
        context.clang.capabilities.has_offload_jobs && context.uses_new_driver() && has_device_link;
    let is_ours_alone = |arg: &Arg| match arg.name() {
        Some(hipcc_options::parallel_jobs_EQ) => !context.facts.clang_takes_jobs_flag,
        Some(opt::offload_jobs_EQ) => !uses_offload_jobs && !call.offloads_otherwise(),
        Some(hipcc_options::split_compile) => true,
        _ => false,
    };
    let why = "this clang would not use it, so hipshim provides it";
    let mut edits = Edit::remove_all(&call.args, is_ours_alone, why);
    if uses_offload_jobs {
        edits.extend(for_device_links(context)?);
    }
    Ok(edits)
}

/// A link of objects is one job to the driver, so only clang can run its device links at once.
fn for_device_links(context: &Context) -> Result<Option<Edit>> {
    let (settings, call) = (context.machine.settings(), context.call);
    // A source's CUID is a hash of the options, so an added option would change the output.
    if !call.links_device_code() || call.compiles_hip() || call.seen().has(opt::offload_jobs_EQ) {
        return Ok(None);
    }
    let wanted = settings.job_count(hipcc_options::jobs_flag(call.seen()).as_ref())?;
    let Some(count) = wanted.map(|it| it.get()).filter(|count| *count > 1) else {
        return Ok(None);
    };
    let value = match settings.has_jobserver {
        false => count.to_string(),
        true if context.clang.capabilities.takes_jobs_from_jobserver => "jobserver".to_owned(),
        true => return Ok(None),
    };
    let flag = format!("{}{value}", opt::offload_jobs_EQ.spelling());
    Ok(Some(
        Place::Front.put([flag], "the targets' device links run at once"),
    ))
}
