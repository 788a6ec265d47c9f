//! Outputs that are kept by a digest of all that went into them, and so cannot go stale.

use std::fs;
use std::time::Duration;

use bstr::BString;

use super::inline_assembly;
use super::task::{Channel, Ended};
use super::workshop::{Workshop, deliver};
use crate::base::path::to_os_string;
use crate::cache::store::Shelf;
use crate::clang::job::Job;
use crate::execute::fallback::Fallback;
use crate::execute::journal::Stage;

/// How many of the linker wrapper's jobs run at once. It does not change the output.
pub const WRAPPER_JOBS: &str = "--wrapper-jobs=";

/// Writes a kept result to `output`, and says whether there was one.
pub fn restore(workshop: &Workshop, job: &Job, key: &str, output: &BString) -> bool {
    let find = || {
        let store = workshop.store?;
        let record = store.record::<Duration>(workshop.machine, key)?;
        let content = fs::read(store.content(Shelf::Results, key, &record)?).ok()?;
        deliver(to_os_string(output).as_ref(), &content).ok()?;
        Some(record.details)
    };
    let Some(time) = find() else {
        return false;
    };
    workshop.journal.served(job, Stage::BackEnd, time);
    true
}

/// Keeps what a step has written, and how long that took.
pub fn keep(workshop: &Workshop, job: &Job, key: &str, output: &BString, time: Duration) {
    let file = to_os_string(output);
    let is_regular = fs::metadata(&file).is_ok_and(|metadata| metadata.is_file());
    let kept = workshop
        .store
        .filter(|_| is_regular)
        .map(|store| store.put(Shelf::Results, key, file.as_ref(), time));
    match kept {
        Some(Err(_)) => workshop
            .journal
            .went_without(job, &Fallback::CacheNotUsable),
        _ => workshop.journal.missed(job, Stage::BackEnd, Duration::ZERO),
    }
}

/// Under the new driver, the linker wrapper generates the GPUs' code from the passes' bitcode.
pub async fn wrapped_back_end(
    workshop: &Workshop<'_>,
    channel: &Channel,
    job: &Job,
) -> Result<Ended, Fallback> {
    channel.prerequisites().await;
    let (Some(key), [output]) = (key_of_wrapper(workshop, job), job.outputs.as_slice()) else {
        workshop
            .journal
            .went_without(job, &Fallback::BackEndReadsFiles);
        return Ok(channel.run(job.words.clone()).await);
    };
    if restore(workshop, job, &key, output) {
        return Ok(Ended::default());
    }
    let ended = channel.run(job.words.clone()).await;
    if ended.is_silent_success() {
        keep(workshop, job, &key, output, ended.time);
    } else if ended.is_success() {
        workshop
            .journal
            .went_without(job, &Fallback::BackEndMessages);
    }
    Ok(ended)
}

/// `None` if it may read more than the passes' outputs.
fn key_of_wrapper(workshop: &Workshop, job: &Job) -> Option<String> {
    const READS_FILES: &[&str] = &[
        "-l",
        "--device-linker",
        "--offload-opt",
        "--bitcode-library",
    ];
    if job.starting_with(READS_FILES).is_some() || job.profile_option().is_some() {
        return None;
    }
    let mut key = workshop.key("linker wrapper", job);
    for (name, value) in workshop.environment {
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
