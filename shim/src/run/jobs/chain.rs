//! Runs steps: from the cache, else on the farm, else here.
//!
//! The key covers the tools and their libraries, the arguments, and the inputs' contents. So an entry
//! cannot go stale.

use std::time::{Duration, Instant};
use std::{fs, io};

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::context::{JobContext, deliver};
use super::journal::Stage;
use super::remote;
use super::stop::Stop;
use super::worker::{Ended, Worker};
use crate::base::Path;
use crate::base::path::to_os_string;
use crate::cache::key::Key;
use crate::cache::store::{EntryKind, Store};
use crate::fatbin::bitcode;
use crate::machine::Machine;
use crate::plan::step::{Step, StepArg};
use crate::run::fallback::Fallback;
use crate::run::timings::{Cost, Served};

/// A sequence of steps, each reading the output of the one before. Only the last output is cached.
pub(crate) struct Chain<'a, 'w> {
    context: &'a JobContext<'a>,
    worker: &'a Worker<'w>,
    steps: Vec<Step>,
    output: BString,
    started: Instant,
    pub key: String,
    /// Like `key`, but without the inputs' contents.
    pub key_of_commands: String,
}

/// The time and messages of a successful chain, which are cached with its output.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub time: Duration,
    pub stdout: BString,
    pub stderr: BString,
}

/// An output from the cache.
pub(crate) struct Kept {
    pub record: Record,
    pub(super) content: Vec<u8>,
}

/// Runs any step. One with a source is never cached, since its key would lack the headers.
pub(crate) fn run(context: &JobContext, worker: &Worker, step: Step) -> Result<Ended, Stop> {
    match step.has_source() {
        true => remote::run(context, worker, &step, Worker::run),
        false => Chain::of(context, worker, vec![step])?.run(),
    }
}

impl<'a, 'w> Chain<'a, 'w> {
    pub(crate) fn of(
        context: &'a JobContext,
        worker: &'a Worker<'w>,
        steps: Vec<Step>,
    ) -> io::Result<Self> {
        let started = Instant::now();
        let output = steps.last().and_then(Step::output);
        let output = output.ok_or(io::ErrorKind::InvalidInput)?.clone();
        let (key_of_commands, key) = keys(&steps, |tool| key_of_tool(context, tool))?;
        Ok(Self {
            context,
            worker,
            steps,
            output,
            started,
            key,
            key_of_commands,
        })
    }

    pub(crate) fn run(&self) -> Result<Ended, Stop> {
        if let Some(kept) = self.find() {
            return Ok(self.deliver(kept)?);
        }
        let ended = self.make(Worker::run)?;
        if ended.is_success() {
            self.keep(Record::of(&ended));
        }
        Ok(ended)
    }

    pub(crate) fn find(&self) -> Option<Kept> {
        Kept::find(self.context.machine, self.context.store?, &self.key)
    }

    /// Writes the output, which counts as a hit.
    pub(crate) fn deliver(&self, Kept { record, content }: Kept) -> io::Result<Ended> {
        deliver(to_os_string(&self.output).as_ref(), &content)?;
        if let Some(step) = self
            .steps
            .first()
            .filter(|_| self.worker.recorder.is_some())
        {
            let cost = Cost::of_wait(self.started.elapsed());
            self.worker.record(&step.words(), Served::Cache, cost);
        }
        self.context
            .journal
            .served(self.worker.job, Stage::Codegen, record.time);
        Ok(Ended {
            stdout: record.stdout.into(),
            stderr: record.stderr.into(),
            ..Ended::default()
        })
    }

    /// Runs the steps without the cache, and stops at the first that fails.
    pub(crate) fn make(&self, here: remote::Here<'w>) -> Result<Ended, Stop> {
        let mut whole = Ended::default();
        for step in &self.steps {
            whole.append(remote::run(self.context, self.worker, step, here)?);
            if !whole.is_success() {
                break;
            }
        }
        Ok(whole)
    }

    /// Caches the current output file, and counts a miss.
    pub(crate) fn keep(&self, record: Record) {
        let (journal, job) = (self.context.journal, self.worker.job);
        let Some(store) = self.context.store else {
            return;
        };
        let may_read_files =
            |it| fs::read(to_os_string(it)).map_or(true, |it| bitcode::may_read_files(&it));
        if self.steps[0].inputs().any(|it| may_read_files(it)) {
            return journal.went_without(job, &Fallback::CodegenReadsFiles);
        }
        let file = to_os_string(&self.output);
        let is_regular = fs::metadata(&file).is_ok_and(|metadata| metadata.is_file());
        match is_regular.then(|| store.put(EntryKind::Results, &self.key, file.as_ref(), record)) {
            Some(Err(_)) => journal.went_without(job, &Fallback::CacheNotUsable),
            _ => journal.missed(job, Stage::Codegen),
        }
    }
}

impl Kept {
    pub(super) fn find(machine: &dyn Machine, store: &Store, key: &str) -> Option<Self> {
        let entry = store.record::<Record>(machine, key)?;
        let content = fs::read(store.content(EntryKind::Results, key, &entry)?).ok()?;
        let record = entry.details;
        Some(Self { record, content })
    }
}

impl Record {
    pub(crate) fn of(ended: &Ended) -> Self {
        Self {
            time: ended.time,
            stdout: ended.stdout.clone().into(),
            stderr: ended.stderr.clone().into(),
        }
    }
}

pub(super) fn key_of_tool(context: &JobContext, tool: &BString) -> io::Result<String> {
    Ok(context.key("step", tool)?.digest())
}

/// Returns two keys: one of the commands alone, and one that adds the contents of the first step's inputs.
pub(super) fn keys(
    steps: &[Step],
    key_of_tool: impl Fn(&BString) -> io::Result<String>,
) -> io::Result<(String, String)> {
    let mut key = Key::default();
    for step in steps {
        if step.has_source() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        key.add(key_of_tool(&step.tool)?);
        add_arguments(&mut key, step);
    }
    let of_commands = key.digest();
    for input in steps.iter().take(1).flat_map(Step::inputs) {
        key.add(fs::read(to_os_string(input))?);
    }
    Ok((of_commands, key.digest()))
}

/// Adds a step's arguments to the key, except the file names that differ from run to run.
pub(crate) fn add_arguments(key: &mut Key, step: &Step) {
    for arg in &step.args {
        match arg {
            StepArg::Word(word) | StepArg::Source(word) => key.add(word),
            StepArg::Library(file) => key.add_file(&Path::from_native(to_os_string(file))),
            StepArg::Input(option, _) => key.add(option),
            StepArg::Output(_) | StepArg::DependencyFile(_) => key.add(""),
        }
    }
}
