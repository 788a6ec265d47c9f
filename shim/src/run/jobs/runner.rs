//! Runs a graph's jobs, each on a thread of its own. It knows nothing of the cache.

use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::atomic::Ordering;
use std::{fs, thread};

use bstr::BString;

use super::stop::Stop;
use super::worker::{Ended, Outcome, Progress, Worker, is_success};
use crate::base::Diagnostic;
use crate::base::path::to_os_string;
use crate::clang::graph::Graph;
use crate::clang::job::Job;
use crate::process::children::Rank;
use crate::process::slots::Slots;
use crate::run::fallback::Fallback;
use crate::run::timings::Recorder;

/// Carries out one job. An error stops the whole command, which then takes the plain path.
pub(super) type Task<'a> = dyn Fn(&Worker) -> Result<Ended, Stop> + Sync + 'a;

/// The jobs of one command.
pub(super) struct Runner<'a> {
    pub graph: &'a Graph,
    pub recorder: Option<&'a Recorder<'a>>,
    pub slots: Slots,
    pub environment: &'a [(&'static str, BString)],
    pub scratch: &'a Path,
    /// For each job, the earlier ones that it may turn out not to need.
    pub maybe_dead: Vec<Range<usize>>,
}

impl Runner<'_> {
    /// Gives how each job ended, in the graph's order. If the source or the link has errors, the list ends with
    /// the first job that reports them, as clang's own run would. Unless all succeed, what the
    /// jobs wrote is removed.
    pub(super) fn run(&self, task: &Task) -> Result<Vec<Ended>, Fallback> {
        let jobs = &self.graph.jobs;
        let progress: Vec<Progress> = jobs.iter().map(|_| Progress::default()).collect();
        thread::scope(|scope| {
            for index in self.order_of_starts() {
                let (job, rank) = (&jobs[index], Rank::of_job(index));
                let Some(slot) = self.slots.take(rank) else {
                    progress[index].end_with(None);
                    continue;
                };
                let judge = self.judge_of(index).map(|it| &progress[it]);
                let earlier = self.graph.prerequisites(index).into_iter();
                let worker = Worker {
                    job,
                    graph: self.graph,
                    recorder: self.recorder,
                    target: Default::default(),
                    rank,
                    slots: &self.slots,
                    slot: Some(slot).into(),
                    environment: self.environment,
                    scratch: self.scratch,
                    prerequisites: earlier.map(|it| &progress[it]).collect(),
                    maybe_dead: self.maybe_dead[index].clone(),
                    progress: &progress[index],
                };
                let work = move || self.work(&worker, judge, task);
                if let Err(error) = thread::Builder::new().spawn_scoped(scope, work) {
                    self.slots.cancel(0..jobs.len());
                    progress[index].end_with(Some(Err(error.into())));
                }
            }
        });

        let outcome_of = |(index, own): (usize, &Progress)| {
            let verdict = self
                .judge_of(index)
                .and_then(|it| progress[it].needs_inputs.get());
            match verdict {
                Some(false) => Some(Ok(Ended::dead())),
                _ => own.outcome.get().cloned().flatten(),
            }
        };
        let outcomes = Vec::from_iter(progress.iter().enumerate().map(outcome_of));
        if !outcomes.iter().all(is_success) {
            let written = jobs.iter().zip(&progress);
            written
                .filter(|(_, it)| it.may_have_written.load(Ordering::Relaxed))
                .for_each(|(job, _)| remove_outputs(job));
        }
        endings(outcomes)
    }

    /// A job starts before its `maybe_dead` jobs, since it may find that they are not needed.
    fn order_of_starts(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.graph.jobs.len());
        for earlier in self.maybe_dead.iter().filter(|it| !it.is_empty()) {
            order[earlier.start..=earlier.end].rotate_right(1);
        }
        order
    }

    /// The job that decides whether the job at `index` is needed.
    fn judge_of(&self, index: usize) -> Option<usize> {
        self.maybe_dead.iter().position(|it| it.contains(&index))
    }

    fn work(&self, worker: &Worker, judge: Option<&Progress>, task: &Task) {
        let job = worker.job;
        let is_last_word = self.graph.ends_with_errors_of(job);
        let mut outcome = match task(worker) {
            Ok(ended) if ended.is_success() || (ended.is_refusal() && is_last_word) => {
                Some(Ok(ended))
            }
            Ok(_) => Some(Err(Fallback::JobFailed(job.to_string()))),
            Err(Stop::Killed(target)) => Some(Ok(self.killed(job, target))),
            Err(Stop::Refused(why)) => Some(Err(why)),
            Err(Stop::System(error)) => Some(Err(error.into())),
            Err(Stop::Cancelled) => None,
        };
        // A failure does not count if the job proves to be dead, so wait for the judge's decision.
        if let Some(judge) = judge.filter(|_| !is_success(&outcome)) {
            worker.slot.take();
            outcome = outcome.filter(|_| *judge.needs_inputs.wait());
        }
        let count = self.graph.jobs.len();
        match &outcome {
            Some(Ok(ended)) if ended.is_success() && !job.is_pass() => {}
            Some(Ok(ended)) if ended.is_success() => log::info!("{job}: done"),
            Some(Ok(_)) => {
                log::info!("{job}: failed");
                self.slots.cancel(worker.rank.job + 1..count);
            }
            Some(Err(_)) => self.slots.cancel(0..count),
            None => {}
        }
        worker.progress.end_with(outcome);
    }

    fn killed(&self, job: &Job, target: Option<String>) -> Ended {
        let target = target.or_else(|| self.graph.targets_of(job));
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

/// The results up to the first failure. An earlier job can only have been cancelled by another job's
/// fallback, or by a signal.
fn endings(outcomes: Vec<Outcome>) -> Result<Vec<Ended>, Fallback> {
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
