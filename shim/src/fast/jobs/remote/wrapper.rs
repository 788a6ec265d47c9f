//! Under the new driver, the linker wrapper generates every target's code, one after another. This asks
//! it for its commands, sends each target's, and bundles the results here.

use std::fs;

use bstr::BString;

use super::super::context::{JobContext, deliver};
use super::super::worker::{Ended, Worker};
use super::super::wrapper_commands;
use super::task::Task;
use super::{accept, keep, shipment};
use crate::base::path::to_os_string;
use crate::base::text;
use crate::clang::job::{Job, JobKind};
use crate::farm::engine::Failure;
use crate::fast::jobs::stop::Stop;

/// The wrapper's commands, with files that we can reach.
struct Steps {
    /// The linker's command and its input, for each target.
    links: Vec<(Vec<BString>, BString)>,
    bundler: Vec<BString>,
}

/// The job's prerequisites have ended.
pub fn run(context: &JobContext, worker: &Worker) -> Result<Ended, Stop> {
    let words = worker.job.words.clone();
    if context.farm.is_none() {
        return worker.run(words);
    }
    let failure = match steps(context, worker)? {
        None => Failure::Unsuitable("steps that hipshim does not know".into()),
        Some(steps) => match run_steps(context, worker, steps)? {
            Ok(ended) => return Ok(ended),
            Err(failure) => failure,
        },
    };
    let ended = worker.run(words)?;
    keep(context, worker, failure, &ended);
    Ok(ended)
}

fn run_steps(
    context: &JobContext,
    worker: &Worker,
    steps: Steps,
) -> Result<Result<Ended, Failure>, Stop> {
    let tasks = steps
        .links
        .iter()
        .map(|(words, bitcode)| Task::of_bitcode(words, bitcode));
    let tasks: Vec<Task> = match tasks.collect() {
        Ok(tasks) => tasks,
        Err(failure) => return Ok(Err(failure)),
    };
    let deliveries = shipment::send(context, worker, &tasks)?;

    let mut whole = Ended::default();
    for ((task, delivery), (words, _)) in tasks.iter().zip(deliveries).zip(steps.links) {
        let outcome = match delivery {
            Ok(delivery) => accept(context, worker, task, &delivery)?,
            Err(failure) => Err(failure),
        };
        let ended = outcome.or_else(|failure| {
            let ended = worker.run(words);
            ended.inspect(|ended| keep(context, worker, failure, ended))
        })?;
        if !whole.append(ended) {
            return Ok(Err(Failure::OtherResult));
        }
    }
    if !whole.append(worker.run(steps.bundler)?) {
        return Ok(Err(Failure::OtherResult));
    }
    let fat_binary = fs::read(worker.path("hipfb"))?;
    deliver(to_os_string(&worker.job.outputs[0]).as_ref(), &fat_binary)?;
    Ok(Ok(whole))
}

/// `None` unless it runs one compiler for each target, on that target's bitcode alone, and then the bundler.
fn steps(context: &JobContext, worker: &Worker) -> Result<Option<Steps>, Stop> {
    let mut commands = wrapper_commands::list(worker, worker.job.words.clone())?;
    let Some(mut bundler) = commands.pop() else {
        return Ok(None);
    };

    let mut links = Vec::new();
    for (number, mut command) in commands.into_iter().enumerate() {
        let image = worker.word(&format!("{number}.img"));
        // The driver would compile a file that is named as bitcode, and links one that is named as an object.
        let bitcode = worker.word(&format!("{number}.o"));
        let Some(of_pass) = redirect(context, &mut command, &mut bundler, [&bitcode, &image])
        else {
            return Ok(None);
        };
        fs::copy(to_os_string(&of_pass), to_os_string(&bitcode))?;
        match wrapper_commands::link_of(worker, command, &bitcode)? {
            Some(link) => links.push((link, bitcode)),
            None => return Ok(None),
        }
    }
    let Some(output) = bundler
        .iter_mut()
        .find(|word| word.starts_with(b"-output="))
    else {
        return Ok(None);
    };
    *output = text::joined("-output=", worker.word("hipfb"));
    Ok((!links.is_empty()).then_some(Steps { links, bundler }))
}

/// Has a target's command read `bitcode`, and write `image` for the bundler. Gives its pass's output.
fn redirect(
    context: &JobContext,
    command: &mut [BString],
    bundler: &mut [BString],
    [bitcode, image]: [&BString; 2],
) -> Option<BString> {
    let target = command
        .iter()
        .find_map(|word| word.strip_prefix(b"-mcpu="))?;
    let is_its_pass = |job: &&Job| {
        job.kind == JobKind::DevicePass
            && job
                .target
                .as_ref()
                .is_some_and(|it| it.as_bytes() == target)
    };
    let passes: Vec<&Job> = context.graph.jobs.iter().filter(is_its_pass).collect();
    let [pass] = passes.as_slice() else {
        return None;
    };
    let old_image = wrapper_commands::redirect(command, bitcode, image)?;
    let input = text::joined("-input=", old_image);
    *bundler.iter_mut().find(|word| **word == input)? = text::joined("-input=", image);
    pass.outputs.first().cloned()
}
