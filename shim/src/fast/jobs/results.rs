//! Outputs that are kept by a digest of all that went into them, and so cannot go stale.

use std::fs;
use std::time::Duration;

use bstr::BString;

use super::context::{JobContext, deliver};
use super::worker::{Ended, Worker};
use super::{inline_assembly, remote};
use crate::base::path::to_os_string;
use crate::cache::store::EntryKind;
use crate::clang::job::{Job, WRAPPER_JOBS};
use crate::fast::fallback::Fallback;
use crate::fast::journal::Stage;

/// Writes a kept result to `output`, and says whether there was one.
pub fn restore(context: &JobContext, job: &Job, key: &str, output: &BString) -> bool {
    let find = || {
        let store = context.store?;
        let record = store.record::<Duration>(context.machine, key)?;
        let content = fs::read(store.content(EntryKind::Results, key, &record)?).ok()?;
        deliver(to_os_string(output).as_ref(), &content).ok()?;
        Some(record.details)
    };
    let Some(time) = find() else {
        return false;
    };
    context.journal.served(job, Stage::Codegen, time);
    true
}

/// Keeps what a step has written, and how long that took.
pub fn keep(context: &JobContext, job: &Job, key: &str, output: &BString, time: Duration) {
    let file = to_os_string(output);
    let is_regular = fs::metadata(&file).is_ok_and(|metadata| metadata.is_file());
    let kept = context
        .store
        .filter(|_| is_regular)
        .map(|store| store.put(EntryKind::Results, key, file.as_ref(), time));
    match kept {
        Some(Err(_)) => context.journal.went_without(job, &Fallback::CacheNotUsable),
        _ => context.journal.missed(job, Stage::Codegen, Duration::ZERO),
    }
}

/// Under the new driver, the linker wrapper generates the GPUs' code from the passes' bitcode.
pub fn wrapped_codegen(context: &JobContext, worker: &Worker) -> Result<Ended, Fallback> {
    let job = worker.job;
    worker.await_prerequisites()?;
    let (Some(key), [output]) = (key_of_wrapper(context, worker), job.outputs.as_slice()) else {
        context
            .journal
            .went_without(job, &Fallback::CodegenReadsFiles);
        return worker.run(job.words.clone());
    };
    if restore(context, job, &key, output) {
        return Ok(Ended::default());
    }
    let ended = remote::wrapper::run(context, worker)?;
    if ended.is_silent_success() {
        keep(context, job, &key, output, ended.time);
    } else if ended.is_success() {
        context
            .journal
            .went_without(job, &Fallback::CodegenMessages);
    }
    Ok(ended)
}

/// `None` if it may read more than the passes' outputs.
fn key_of_wrapper(context: &JobContext, worker: &Worker) -> Option<String> {
    let job = worker.job;
    const READS_FILES: &[&str] = &[
        "-l",
        "--device-linker",
        "--offload-opt",
        "--bitcode-library",
    ];
    if job.starting_with(READS_FILES).is_some() || job.profile_option().is_some() {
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
