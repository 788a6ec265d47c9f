//! One job's thread: it runs one process after another, in the slot that it holds.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use bstr::{BString, ByteSlice};

use super::stop::Stop;
use crate::base::path::{self, to_os_string};
use crate::clang::graph::Graph;
use crate::clang::job::Job;
use crate::process::children::{self, Rank};
use crate::process::program::command_of;
use crate::process::slots::{Slot, Slots};
use crate::run::fallback::Fallback;
use crate::run::timings::{Cost, Label, Recorder, Served};

/// The linker wrapper runs lld through a driver, which prints this if lld is killed.
const KILLED_CHILD: &str = "unable to execute command: Killed";

/// How a process ended. For a job, it is what the user is to see.
#[derive(Clone, Default)]
pub(crate) struct Ended {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// The messages that the linker wrapper would print later, had this pass not generated the code itself.
    pub for_wrapper: Vec<u8>,
    pub time: Duration,
    /// Nothing needs the job's output, so the job was stopped or its result is ignored.
    pub is_dead: bool,
}

/// `None` if the job was cancelled.
pub(super) type Outcome = Option<Result<Ended, Fallback>>;

/// What the other threads know of a job.
#[derive(Default)]
pub(crate) struct Progress {
    pub outcome: OnceLock<Outcome>,
    pub may_have_written: AtomicBool,
    /// Whether the job needs the output of its `maybe_dead` jobs. Unset until that is known.
    pub needs_inputs: OnceLock<bool>,
}

/// A job, and the means to run its processes. Each method fails once the job is cancelled.
pub(crate) struct Worker<'a> {
    pub job: &'a Job,
    pub graph: &'a Graph,
    pub recorder: Option<&'a Recorder<'a>>,
    /// The target of this part, if the job has several targets.
    pub target: OnceLock<Option<String>>,
    /// The job's place in the graph.
    pub rank: Rank,
    pub slots: &'a Slots,
    /// Given up while it waits for other jobs.
    pub slot: RefCell<Option<Slot<'a>>>,
    pub environment: &'a [(&'static str, BString)],
    pub scratch: &'a Path,
    pub prerequisites: Vec<&'a Progress>,
    /// The earlier jobs whose output only this job reads, and which it may turn out not to need.
    pub maybe_dead: Range<usize>,
    pub progress: &'a Progress,
}

impl Worker<'_> {
    /// Runs the job just as clang would.
    pub(crate) fn run_plainly(&self) -> Result<Ended, Stop> {
        self.await_prerequisites()?;
        self.run(self.job.words.clone())
    }

    /// Records whether the job needs the `maybe_dead` jobs, and stops them if not. Only the first call
    /// decides, and every call returns that decision.
    pub(crate) fn needs_inputs(&self, are_needed: bool) -> bool {
        let are_needed = are_needed || self.maybe_dead.is_empty();
        if self.progress.needs_inputs.set(are_needed).is_ok() && !are_needed {
            log::info!(
                "{}: no device code, so its device passes are dead",
                self.job
            );
            self.slots.cancel(self.maybe_dead.clone());
        }
        *self.progress.needs_inputs.wait()
    }

    /// The job's inputs and outputs must not be touched until this returns.
    pub(crate) fn await_prerequisites(&self) -> Result<(), Stop> {
        let is_ready = || self.prerequisites.iter().all(|it| it.has_succeeded());
        if self.needs_inputs(true) && !is_ready() {
            self.slot.take();
            for earlier in &self.prerequisites {
                earlier.outcome.wait();
            }
            // A prerequisite that failed has cancelled this job, which `check` then reports.
            self.slot.replace(self.slots.take(self.rank));
        }
        self.check()?;
        self.progress
            .may_have_written
            .store(true, Ordering::Relaxed);
        Ok(())
    }

    pub(crate) fn run(&self, words: Vec<BString>) -> Result<Ended, Stop> {
        self.run_with_input(words, b"")
    }

    pub(crate) fn run_with_input(&self, words: Vec<BString>, input: &[u8]) -> Result<Ended, Stop> {
        self.judge(self.spawn_and_wait(self.command(&words), &words, input, false))
    }

    pub(super) fn run_with_variable(
        &self,
        words: Vec<BString>,
        (name, value): (&str, BString),
    ) -> Result<Ended, Stop> {
        let mut command = self.command(&words);
        command.env(name, to_os_string(&value));
        self.judge(self.spawn_and_wait(command, &words, b"", false))
    }

    /// Stops the process at its first message, for a caller that can use only a silent result.
    pub(crate) fn run_while_silent(&self, words: Vec<BString>) -> Result<Ended, Stop> {
        self.judge(self.spawn_and_wait(self.command(&words), &words, b"", true))
    }

    fn judge(&self, ended: io::Result<Ended>) -> Result<Ended, Stop> {
        self.check()?;
        let ended = ended?;
        let has_lost_child =
            !ended.is_success() && !self.job.is_pass() && ended.stderr.contains_str(KILLED_CHILD);
        if has_lost_child || ended.status.signal() == Some(libc::SIGKILL) {
            return Err(Stop::Killed(None));
        }
        Ok(ended)
    }

    /// Starts a process that outlives the slot.
    pub(super) fn spawn(&self, command: Command) -> io::Result<Child> {
        self.slot
            .borrow()
            .as_ref()
            .ok_or(io::ErrorKind::Interrupted)?
            .spawn(command)
    }

    /// Waits for a process that uses no local CPU, and gives up the slot meanwhile. A process that
    /// outlasts `limit` is killed, and the result is `None`.
    pub(super) fn wait_idly(
        &self,
        mut child: Child,
        limit: Duration,
    ) -> Result<Option<(ExitStatus, Cost)>, Stop> {
        let started = Instant::now();
        self.slot.take();
        let (rank, is_late) = (self.rank, &AtomicBool::new(false));
        let (status, usage) = thread::scope(|scope| {
            let (_until_done, done) = mpsc::channel::<()>();
            thread::Builder::new().spawn_scoped(scope, move || {
                if done.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                    is_late.store(true, Ordering::SeqCst);
                    children::stop(rank..=rank, libc::SIGTERM);
                    children::stop(rank..=rank, libc::SIGKILL);
                }
            })?;
            children::wait_and_measure(&mut child)
        })?;
        let cost = Cost::of_process(started.elapsed(), usage, status);
        self.slot.replace(self.slots.take(rank));
        self.check()?;
        Ok((status.success() || !is_late.load(Ordering::SeqCst)).then_some((status, cost)))
    }

    /// Runs `task` on all items in parallel, as far as slots allow. Each item gets a worker of its own,
    /// and this worker gives up its slot meanwhile.
    pub(crate) fn in_parts<Item: Sync, Done: Send>(
        &self,
        items: &[Item],
        task: &(dyn Fn(&Worker, &Item) -> Result<Done, Stop> + Sync),
    ) -> Result<Vec<Done>, Stop> {
        let Self {
            job,
            graph,
            recorder,
            rank,
            slots,
            environment,
            scratch,
            progress,
            ..
        } = *self;
        self.slot.take();
        let outcomes = thread::scope(|scope| {
            let mut threads = Vec::new();
            for (number, item) in items.iter().enumerate() {
                let part = Some(number);
                let rank = Rank { part, ..rank };
                let slot = slots.take(rank).ok_or(Stop::Cancelled)?;
                let worker = Worker {
                    job,
                    graph,
                    recorder,
                    target: OnceLock::new(),
                    rank,
                    slots,
                    slot: Some(slot).into(),
                    environment,
                    scratch,
                    prerequisites: Vec::new(),
                    maybe_dead: 0..0,
                    progress,
                };
                threads
                    .push(thread::Builder::new().spawn_scoped(scope, move || task(&worker, item))?);
            }
            let outcomes = threads.into_iter().map(|it| it.join());
            outcomes
                .map(|it| it.unwrap_or(Err(Stop::Cancelled)))
                .collect()
        });
        self.slot.replace(slots.take(rank));
        self.check().and(outcomes)
    }

    /// Records a step for `HIPSHIM_TIMINGS`. Its command, `words`, may name one of the job's several targets.
    pub(crate) fn record(&self, words: &[BString], served: Served, cost: Cost) {
        let Some(recorder) = self.recorder else {
            return;
        };
        let of_words = || Job::read(words.to_vec(), &[]).target;
        let own_target = self.target.get().cloned().flatten().or_else(of_words);
        let label = Label {
            source: path::Path::from_native(to_os_string(self.graph.subject_of(self.job))),
            pass: self.job.kind.name(),
            target: own_target.or_else(|| self.graph.only_target_of(self.job)),
        };
        recorder.record(label, served, cost);
    }

    /// A file of this job's in the scratch directory.
    pub(crate) fn path(&self, extension: &str) -> PathBuf {
        let Rank { job, part } = self.rank;
        let part = part.map(|it| format!("-{it}")).unwrap_or_default();
        self.scratch.join(format!("job-{job}{part}.{extension}"))
    }

    /// [`Self::path`] as a command's argument.
    pub(crate) fn word(&self, extension: &str) -> BString {
        path::Path::from_native(self.path(extension)).to_word()
    }

    /// Fails once the job is cancelled.
    pub(crate) fn check(&self) -> Result<(), Stop> {
        let is_wanted = !self.slots.is_cancelled(self.rank);
        is_wanted.then_some(()).ok_or(Stop::Cancelled)
    }

    fn command(&self, words: &[BString]) -> Command {
        let mut command = command_of(words);
        command.envs(
            self.environment
                .iter()
                .map(|(name, it)| (name, to_os_string(it))),
        );
        // Files that an interrupted tool leaves behind are then removed with the scratch directory.
        command.env("TMPDIR", self.scratch);
        command
    }

    fn spawn_and_wait(
        &self,
        mut command: Command,
        words: &[BString],
        input: &[u8],
        must_be_silent: bool,
    ) -> io::Result<Ended> {
        fs::write(self.path("in"), input)?;
        let (messages, for_messages) = io::pipe()?;
        command.stdin(File::open(self.path("in"))?);
        command.stdout(File::create(self.path("out"))?);
        command.stderr(Stdio::from(for_messages));

        let started = Instant::now();
        let mut child = self.spawn(command)?;
        let mut messages = BufReader::new(messages);
        if must_be_silent && messages.fill_buf().is_ok_and(|it| !it.is_empty()) {
            children::stop(self.rank..=self.rank, libc::SIGTERM);
        }
        let mut stderr = Vec::new();
        let read = messages.read_to_end(&mut stderr);
        let (status, usage) = children::wait_and_measure(&mut child)?;
        self.record(
            words,
            Served::Here,
            Cost::of_process(started.elapsed(), usage, status),
        );
        Ok(Ended {
            status,
            stdout: fs::read(self.path("out"))?,
            stderr: read.map(|_| stderr)?,
            time: started.elapsed(),
            ..Ended::default()
        })
    }
}

impl Progress {
    fn has_succeeded(&self) -> bool {
        self.outcome.get().is_some_and(is_success)
    }

    pub(super) fn end_with(&self, outcome: Outcome) {
        let _ = self.needs_inputs.set(true);
        let _ = self.outcome.set(outcome);
    }
}

pub(super) fn is_success(outcome: &Outcome) -> bool {
    matches!(outcome, Some(Ok(ended)) if ended.is_success())
}

impl Ended {
    pub(super) fn dead() -> Self {
        Self {
            is_dead: true,
            ..Self::default()
        }
    }

    pub(crate) fn is_success(&self) -> bool {
        self.status.success()
    }

    /// Adds a later step of the same job.
    pub(super) fn append(&mut self, later: Self) {
        self.stdout.extend(&later.stdout);
        self.stderr.extend(&later.stderr);
        self.time += later.time;
        if self.is_success() {
            self.status = later.status;
        }
    }

    pub(crate) fn is_silent_success(&self) -> bool {
        self.is_success() && self.stdout.is_empty() && self.stderr.is_empty()
    }

    /// Whether a compiler proper has reported errors, as opposed to having crashed.
    pub(crate) fn is_refusal(&self) -> bool {
        self.status.code() == Some(1)
    }

    /// Whether clang read all of its input and found errors in it. A fatal error would have stopped it early.
    pub(crate) fn has_faulty_text(&self) -> bool {
        self.is_refusal() && !self.stderr.contains_str("fatal error")
    }
}
