//! Under the new driver, the linker wrapper generates the GPUs' code from the passes' bitcode.

use std::fs;

use bstr::BString;

use super::context::JobContext;
use super::results::{self, Details};
use super::worker::{Ended, Worker};
use super::{inline_assembly, remote};
use crate::base::path::to_os_string;
use crate::clang::graph::Graph;
use crate::clang::job::{Job, JobKind, WRAPPER_JOBS};
use crate::fast::fallback::Fallback;
use crate::fast::jobs::stop::Stop;

const READS_FILES: &[&str] = &[
    "-l",
    "--device-linker",
    "--offload-opt",
    "--bitcode-library",
];

/// Its messages come from the bitcode alone, so they are kept as they are.
pub fn run_cached(context: &JobContext, worker: &Worker) -> Result<Ended, Stop> {
    let job = worker.job;
    worker.await_prerequisites()?;
    let (Some(key), [output]) = (key_of_wrapper(context, worker), job.outputs.as_slice()) else {
        context
            .journal
            .went_without(job, &Fallback::CodegenReadsFiles);
        return worker.run(job.words.clone());
    };
    if let Some(kept) = results::find(context, &key) {
        kept.deliver(context, job, output)?;
        return Ok(Ended {
            stderr: kept.details.messages.into(),
            ..Ended::default()
        });
    }
    let ended = remote::wrapper::run(context, worker)?;
    if ended.is_success() && !ended.stdout.is_empty() {
        context.journal.went_without(job, &Fallback::WritesToStdout);
    } else if ended.is_success() {
        let details = Details {
            time: ended.time,
            messages: ended.stderr.clone().into(),
        };
        results::keep(context, job, &key, output, details);
    }
    Ok(ended)
}

/// `None` if it may read more than the passes' outputs.
fn key_of_wrapper(context: &JobContext, worker: &Worker) -> Option<String> {
    let job = worker.job;
    if option_that_reads_files(job).is_some() {
        return None;
    }
    let mut key = context.key("linker wrapper", job);
    for (name, value) in worker.environment {
        key.add(name);
        key.add(value);
    }
    for word in &job.words[1..] {
        if job.inputs.contains(word) {
            let bitcode = fs::read(to_os_string(word)).ok()?;
            if inline_assembly::may_read_files(&bitcode) {
                return None;
            }
            key.add(bitcode);
        } else if !job.outputs.contains(word) && !word.starts_with(WRAPPER_JOBS.as_bytes()) {
            key.add(word);
        }
    }
    Some(key.digest())
}

pub fn option_that_reads_files(wrapper: &Job) -> Option<&BString> {
    wrapper
        .starting_with(READS_FILES)
        .or(wrapper.profile_option())
}

/// Puts what the passes have left for it in its place among the messages.
pub fn take_over_messages(graph: &Graph, endings: &mut [Ended]) {
    let mut left: Vec<u8> = Vec::new();
    for (job, ended) in graph.jobs.iter().zip(endings) {
        left.append(&mut ended.for_wrapper);
        if job.kind == JobKind::WrappedDeviceLink {
            ended.stderr.splice(..0, left.drain(..));
        }
    }
}
