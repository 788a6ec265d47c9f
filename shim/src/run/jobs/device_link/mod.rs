//! Runs each target's link of relocatable code as a step.
//!
//! The old driver lists those links as jobs. The new driver leaves them to its linker wrapper, which
//! alone knows which archive members are linked. So the wrapper gets a stand-in for lld.

pub(crate) mod stand_in;
mod step;
mod wrapper;

use super::chain;
use super::context::JobContext;
use super::stop::Stop;
use super::worker::{Ended, Worker};
use crate::clang::job::{Job, JobKind};
use crate::run::fallback::Fallback;
use step::step_of;

/// Whether the job runs a device link. The command must be one that links relocatable code.
pub(crate) fn is_in(job: &Job) -> bool {
    job.kind == JobKind::DeviceLink || (job.kind == JobKind::HostLink && job.is_linker_wrapper())
}

pub(crate) fn run(context: &JobContext, worker: &Worker) -> Result<Ended, Stop> {
    let job = worker.job;
    worker.await_prerequisites()?;
    if job.is_linker_wrapper() {
        return wrapper::run(context, worker);
    }
    match step_of(&job.words) {
        Ok(step) => chain::run(context, worker, step),
        Err(word) => {
            context
                .journal
                .went_without(job, &Fallback::UnsupportedLink(word));
            worker.run(job.words.clone())
        }
    }
}
