//! Runs a job on the farm, and here if that fails.

mod shipment;
mod task;

use std::collections::HashSet;
use std::fs;

use bstr::BString;

use super::context::{JobContext, Pass, deliver};
use super::worker::{Ended, Worker};
use crate::base::path::to_os_string;
use crate::clang::make_rule;
use crate::clang::step::Step;
use crate::clang::words::Words;
use crate::farm::engine::Failure;
use crate::fast::jobs::stop::Stop;
use crate::machine::settings::Farm;
use shipment::Delivery;
use task::Task;
pub use task::obstacle;

/// Runs a pass in one piece.
pub fn pass(pass: &Pass, words: Words) -> Result<Ended, Stop> {
    let Pass {
        context, worker, ..
    } = *pass;
    let words = Vec::from(words);
    // A precompiled header knows its files by their times.
    let Some(farm) = context
        .farm
        .filter(|_| words.iter().all(|it| it != "-include-pch"))
    else {
        return worker.run(words);
    };
    let task = Task::of_pass(pass, &words)?;
    send_or_run(context, worker, farm, task, || worker.run(words))
}

pub fn step<'w>(
    context: &JobContext,
    worker: &Worker<'w>,
    step: &Step,
    here: fn(&Worker<'w>, Vec<BString>) -> Result<Ended, Stop>,
) -> Result<Ended, Stop> {
    let Some(farm) = context.farm else {
        return here(worker, step.words());
    };
    let obstacle = Some(worker.job)
        .filter(|it| it.is_pass())
        .and_then(obstacle);
    let task = obstacle.map_or_else(|| Task::of_step(step), Err);
    send_or_run(context, worker, farm, task, || here(worker, step.words()))
}

fn send_or_run(
    context: &JobContext,
    worker: &Worker,
    farm: &Farm,
    task: Result<Task, Failure>,
    here: impl FnOnce() -> Result<Ended, Stop>,
) -> Result<Ended, Stop> {
    let outcome = match task {
        Ok(task) => match shipment::send(context, worker, farm, &task)? {
            Ok(delivery) => accept(context, worker, &task, &delivery)?,
            Err(failure) => Err(failure),
        },
        Err(failure) => Err(failure),
    };
    outcome.or_else(|failure| {
        let ended = here()?;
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
    if !delivery.answer.is_success {
        log::info!(
            "{}: failed or was killed on the worker: {}",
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
    context
        .journal
        .sent(worker.job, delivery.bytes, delivery.answer.time);
    Ok(Ok(Ended {
        stdout: fs::read(&outputs.stdout)?,
        stderr,
        time: delivery.answer.time,
        ..Ended::default()
    }))
}
