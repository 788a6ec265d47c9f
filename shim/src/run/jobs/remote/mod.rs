//! Runs a step on the farm, and here if that fails.

mod shipment;
mod task;

use std::collections::HashSet;
use std::fs;

use bstr::BString;

use super::context::{JobContext, deliver};
use super::stop::Stop;
use super::worker::{Ended, Worker};
use crate::base::path::to_os_string;
use crate::clang::make_rule;
use crate::farm::engine::Failure;
use crate::plan::step::Step;
use crate::run::timings::Served;
use shipment::Delivery;
use task::Task;
pub(crate) use task::obstacle;

/// How a worker runs a command here.
pub(super) type Here<'w> = fn(&Worker<'w>, Vec<BString>) -> Result<Ended, Stop>;

pub(super) fn run<'w>(
    context: &JobContext,
    worker: &Worker<'w>,
    step: &Step,
    here: Here<'w>,
) -> Result<Ended, Stop> {
    let words = step.words();
    // A precompiled header checks its files' modification times, so a step that uses one stays here.
    let has_header = words.iter().any(|it| it == "-include-pch");
    let Some(farm) = context.farm.filter(|_| !has_header) else {
        return here(worker, words);
    };
    let outcome = match Task::of(worker, step)? {
        Ok(task) => match shipment::send(context, worker, farm, &task)? {
            Ok(delivery) => {
                let is_here = delivery.answer.run.is_on_sender;
                let served = if is_here { Served::Here } else { Served::Farm };
                worker.record(&words, served, delivery.cost);
                accept(context, worker, &task, &delivery)?
            }
            Err(failure) => Err(failure),
        },
        Err(failure) => Err(failure),
    };
    outcome.or_else(|failure| {
        let ended = here(worker, words)?;
        // Only a run here can tell an error in the source from a fault of the worker's.
        if ended.is_success() || failure != Failure::OtherResult {
            context.journal.kept(worker.job, failure);
        }
        Ok(ended)
    })
}

/// Puts a job's outputs in their places.
fn accept(
    context: &JobContext,
    worker: &Worker,
    task: &Task,
    delivery: &Delivery,
) -> Result<Result<Ended, Failure>, Stop> {
    let outputs = &delivery.outputs;
    let stderr = fs::read(&outputs.stderr)?;
    if !delivery.answer.run.is_success {
        log::info!(
            "{}: failed on the worker: {}",
            worker.job,
            BString::from(stderr)
        );
        return Ok(Err(Failure::OtherResult));
    }
    if let Some(file) = &task.dependency_file {
        let rule = fs::read(&outputs.dependency_file)?;
        let here: HashSet<BString> = task.listed.iter().cloned().collect();
        let there = HashSet::from_iter(make_rule::files_of_own(&rule).unwrap_or_default());
        if there.is_empty() || !there.is_subset(&here) || (task.lists_all && there != here) {
            return Ok(Err(Failure::OtherResult));
        }
        fs::write(to_os_string(file), rule)?;
    }
    deliver(
        to_os_string(&task.output).as_ref(),
        &fs::read(&outputs.output)?,
    )?;
    let journal = context.journal;
    match delivery.answer.run.is_on_sender {
        true => journal.kept(worker.job, Failure::of_localhost(&delivery.log)),
        false => journal.sent(worker.job, delivery.bytes, delivery.answer.run.time),
    }
    Ok(Ok(Ended {
        stdout: fs::read(&outputs.stdout)?,
        stderr,
        time: delivery.answer.run.time,
        ..Ended::default()
    }))
}
