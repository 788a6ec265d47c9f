//! Runs a graph's jobs, each on a thread of its own. It knows nothing of the cache.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::atomic::Ordering;
use std::{fs, thread};

use bstr::BString;

use super::stop::Stop;
use super::worker::{Ended, Progress, Worker};
use crate::base::Diagnostic;
use crate::base::path::to_os_string;
use crate::clang::graph::Graph;
use crate::clang::job::Job;
use crate::process::children::Rank;
use crate::process::slots::Slots;
use crate::run::fallback::Fallback;

/// Carries out one job. An error stops the whole command, which then takes the plain path.
pub(super) type Task<'a> = dyn Fn(&Worker) -> Result<Ended, Stop> + Sync + 'a;

/// The jobs of one command.
pub(super) struct Runner<'a> {
    pub graph: &'a Graph,
    pub slots: Slots,
    pub environment: &'a [(&'static str, BString)],
    pub scratch: &'a Path,
}

impl Runner<'_> {
    /// Gives how each job ended, in the graph's order. If the source has errors, the list ends with
    /// the first pass that reports them, as clang's own run would. Unless all succeed, what the
    /// jobs wrote is removed.
    pub(super) fn run(&self, task: &Task) -> Result<Vec<Ended>, Fallback> {
        let jobs = &self.graph.jobs;
        let progress: Vec<Progress> = jobs.iter().map(|_| Progress::default()).collect();
        let started = thread::scope(|scope| {
            for (index, job) in jobs.iter().enumerate() {
                let rank = Rank::of_job(index);
                let Some(slot) = self.slots.take(rank) else {
                    break;
                };
                let earlier = self.graph.prerequisites(index).into_iter();
                let worker = Worker {
                    job,
                    rank,
                    slots: &self.slots,
                    slot: Some(slot).into(),
                    environment: self.environment,
                    scratch: self.scratch,
                    prerequisites: earlier.map(|it| &progress[it]).collect(),
                    progress: &progress[index],
                };
                let spawned =
                    thread::Builder::new().spawn_scoped(scope, move || self.work(&worker, task));
                spawned.inspect_err(|_| self.slots.cancel_from(Rank::default()))?;
            }
            Ok::<(), Fallback>(())
        });

        if !progress.iter().all(Progress::has_succeeded) {
            let written = jobs.iter().zip(&progress);
            written
                .filter(|(_, it)| it.may_have_written.load(Ordering::Relaxed))
                .for_each(|(job, _)| remove_outputs(job));
        }
        started?;
        endings(
            progress
                .into_iter()
                .map(|it| it.outcome.into_inner().flatten()),
        )
    }

    fn work(&self, worker: &Worker, task: &Task) {
        let job = worker.job;
        let is_last_word = job.is_pass() && self.graph.ends_with_first_error();
        let outcome = match task(worker) {
            Ok(ended) if ended.is_success() || (ended.is_refusal() && is_last_word) => {
                Some(Ok(ended))
            }
            Ok(_) => Some(Err(Fallback::JobFailed(job.to_string()))),
            Err(Stop::Killed(target)) => Some(Ok(self.killed(job, target))),
            Err(Stop::Refused(why)) => Some(Err(why)),
            Err(Stop::System(error)) => Some(Err(error.into())),
            Err(Stop::Cancelled) => None,
        };
        match &outcome {
            Some(Ok(ended)) if ended.is_success() && !job.is_pass() => {}
            Some(Ok(ended)) if ended.is_success() => log::info!("{job}: done"),
            Some(Ok(_)) => {
                log::info!("{job}: failed");
                self.slots.cancel_from(Rank::of_job(worker.rank.job + 1));
            }
            Some(Err(_)) => self.slots.cancel_from(Rank::default()),
            None => {}
        }
        let _ = worker.progress.outcome.set(outcome);
    }

    fn killed(&self, job: &Job, target: Option<String>) -> Ended {
        let target = target.or(job.target.clone());
        let work = self.graph.describe(&Job {
            target,
            ..job.clone()
        });
        let error = Diagnostic::new(format!("the {work} was ended by a signal: Killed"))
            .note("lack of memory is the usual cause")
            .fix("run fewer jobs at once, with make -j or HIPSHIM_JOBS");
        Ended {
            status: ExitStatus::from_raw(libc::SIGKILL),
            stderr: error.render("hipshim", "error").into(),
            ..Ended::default()
        }
    }
}

/// Up to the first failure. A job before that is only cancelled by another's fall-back, or by a signal.
fn endings(
    outcomes: impl Iterator<Item = Option<Result<Ended, Fallback>>>,
) -> Result<Vec<Ended>, Fallback> {
    let mut endings = Vec::new();
    let mut is_whole = true;
    for outcome in outcomes {
        let Some(ended) = outcome.transpose()? else {
            is_whole = false;
            continue;
        };
        let has_failed = !ended.is_success();
        endings.push(ended);
        if has_failed && is_whole {
            break;
        }
    }
    is_whole
        .then_some(endings)
        .ok_or(Fallback::System("the jobs were stopped".into()))
}

fn remove_outputs(job: &Job) {
    for output in job.outputs.iter().map(|output| to_os_string(output)) {
        if fs::symlink_metadata(&output).is_ok_and(|metadata| metadata.is_file()) {
            let _ = fs::remove_file(output);
        }
    }
}
