//! Under the new driver, the linker wrapper generates the GPUs' code from the passes' bitcode. We run
//! its commands as steps.

use std::fs;

use super::chain;
use super::context::{JobContext, deliver};
use super::expansion::Link;
use super::stop::Stop;
use super::worker::{Ended, Worker};
use crate::base::path::to_os_string;
use crate::clang::graph::Graph;
use crate::clang::job::JobKind;
use crate::plan::step::Step;

pub(crate) fn run(context: &JobContext, worker: &Worker) -> Result<Ended, Stop> {
    let job = worker.job;
    let expansion = context.expansions.of(context.graph, worker, job)?;
    worker.await_prerequisites()?;
    let expansion = match &*expansion {
        Ok(expansion) => expansion,
        Err(why) => {
            context.journal.went_without(job, why);
            return worker.run(job.words.clone());
        }
    };
    let mut whole = Ended::default();
    for ended in worker.in_parts(&expansion.links, &|worker, link| {
        run_link(context, worker, link)
    })? {
        whole.append(ended);
    }
    if whole.is_success() {
        whole.append(worker.run(expansion.bundler.clone())?);
    }
    if whole.is_success() {
        let fat_binary = fs::read(to_os_string(&expansion.fat_binary))?;
        deliver(to_os_string(&job.outputs[0]).as_ref(), &fat_binary)?;
    }
    Ok(whole)
}

fn run_link(context: &JobContext, worker: &Worker, link: &Link) -> Result<Ended, Stop> {
    fs::copy(to_os_string(&link.of_pass), to_os_string(&link.input))?;
    let mut passes = context.graph.jobs.iter();
    let pass = passes.find(|it| it.outputs.contains(&link.of_pass));
    let target = worker
        .target
        .get_or_init(|| pass.and_then(|it| it.target.clone()));
    let step = Step::reading(&link.job.inputs, &link.job.words);
    chain::run(context, worker, step).map_err(|stop| stop.working_for(target.clone()))
}

/// Moves the passes' `for_wrapper` messages to the start of the linker wrapper's own messages.
pub(super) fn take_over_messages(graph: &Graph, endings: &mut [Ended]) {
    let mut left: Vec<u8> = Vec::new();
    for (job, ended) in graph.jobs.iter().zip(endings) {
        left.append(&mut ended.for_wrapper);
        if job.kind == JobKind::WrappedDeviceLink {
            ended.stderr.splice(..0, left.drain(..));
        }
    }
}
