//! Runs a job on the farm, and here if that fails.

mod shipment;
mod task;
pub mod wrapper;

use std::collections::HashSet;
use std::fs;

use bstr::BString;

use super::context::{JobContext, Pass, deliver};
use super::worker::{Ended, Worker};
use crate::base::path::to_os_string;
use crate::clang::make_rule;
use crate::clang::words::Words;
use crate::farm::engine::Failure;
use crate::fast::jobs::stop::Stop;
use shipment::Delivery;
use task::Task;
pub use task::obstacle;

/// `words` are the pass's, or those of its code generation. `here` runs them on this machine.
pub fn run(
    pass: &Pass,
    words: Words,
    here: impl Fn(Vec<BString>) -> Result<Ended, Stop>,
) -> Result<Ended, Stop> {
    let Pass {
        context, worker, ..
    } = *pass;
    let words = Vec::from(words);
    // A precompiled header knows its files by their times.
    if context.farm.is_none() || words.iter().any(|word| word == "-include-pch") {
        return here(words);
    }
    let task = Task::of_pass(pass, &words)?;
    send_or_run(context, worker, task, || here(words))
}

/// `words` are those of a linker that reads only `bitcode`.
pub fn link(pass: &Pass, words: Vec<BString>, bitcode: &BString) -> Result<Ended, Stop> {
    let Pass {
        context, worker, ..
    } = *pass;
    if context.farm.is_none() {
        return worker.run(words);
    }
    let task = Task::of_bitcode(&words, bitcode);
    send_or_run(context, worker, task, || worker.run(words))
}

fn send_or_run(
    context: &JobContext,
    worker: &Worker,
    task: Result<Task, Failure>,
    here: impl FnOnce() -> Result<Ended, Stop>,
) -> Result<Ended, Stop> {
    let failure = match task {
        Ok(task) => match send_one(context, worker, task)? {
            Ok(ended) => return Ok(ended),
            Err(failure) => failure,
        },
        Err(failure) => failure,
    };
    let ended = here()?;
    keep(context, worker, failure, &ended);
    Ok(ended)
}

/// Only a run here can tell an error in the source from a fault of the worker's.
fn keep(context: &JobContext, worker: &Worker, failure: Failure, ended: &Ended) {
    if ended.is_success() || failure != Failure::OtherResult {
        context.journal.kept(worker.job, failure);
    }
}

fn send_one(
    context: &JobContext,
    worker: &Worker,
    task: Task,
) -> Result<Result<Ended, Failure>, Stop> {
    let delivery = shipment::send(context, worker, std::slice::from_ref(&task))?.remove(0);
    match delivery {
        Ok(delivery) => accept(context, worker, &task, &delivery),
        Err(failure) => Ok(Err(failure)),
    }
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
