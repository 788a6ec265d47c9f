//! Runs steps: from the cache, else on the farm, else here.
//!
//! The key has the tools with what they load, the words, and the input's content. So an entry cannot go stale.

use std::time::Duration;
use std::{fs, io};

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::context::{JobContext, deliver};
use super::journal::Stage;
use super::remote;
use super::stop::Stop;
use super::worker::{Ended, Worker};
use crate::base::path::to_os_string;
use crate::cache::key::Key;
use crate::cache::store::EntryKind;
use crate::fatbin::bitcode;
use crate::plan::step::{Step, StepArg};
use crate::run::fallback::Fallback;

/// Steps of which each reads what the one before has written. Only the last one's output is kept.
pub(crate) struct Chain<'a, 'w> {
    context: &'a JobContext<'a>,
    worker: &'a Worker<'w>,
    steps: Vec<Step>,
    input: Vec<u8>,
    output: BString,
    pub key: String,
    /// The same for any input.
    pub key_of_commands: String,
}

/// How steps that have succeeded have ended.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub time: Duration,
    pub stdout: BString,
    pub stderr: BString,
}

/// An output from the cache.
pub(crate) struct Kept {
    pub record: Record,
    content: Vec<u8>,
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
        let ends = steps
            .first()
            .and_then(|it| it.inputs().next())
            .zip(steps.last().and_then(Step::output));
        let (input, output) = ends.ok_or(io::ErrorKind::InvalidInput)?;
        let (input, output) = (fs::read(to_os_string(input))?, output.clone());
        let mut key = Key::default();
        for step in &steps {
            key.add(key_of_command(context, step)?);
        }
        let key_of_commands = key.digest();
        key.add(&input);
        Ok(Self {
            context,
            worker,
            steps,
            input,
            output,
            key: key.digest(),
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
        let (store, key) = (self.context.store?, &self.key);
        let entry = store.record::<Record>(self.context.machine, key)?;
        let content = fs::read(store.content(EntryKind::Results, key, &entry)?).ok()?;
        let record = entry.details;
        Some(Kept { record, content })
    }

    /// Writes the output, which counts as a hit.
    pub(crate) fn deliver(&self, Kept { record, content }: Kept) -> io::Result<Ended> {
        deliver(to_os_string(&self.output).as_ref(), &content)?;
        self.context
            .journal
            .served(self.worker.job, Stage::Codegen, record.time);
        Ok(Ended {
            stdout: record.stdout.into(),
            stderr: record.stderr.into(),
            ..Ended::default()
        })
    }

    /// It ends with the first step that fails.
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

    /// Keeps the output as it is now, which counts as a miss.
    pub(crate) fn keep(&self, record: Record) {
        let (journal, job) = (self.context.journal, self.worker.job);
        let Some(store) = self.context.store else {
            return;
        };
        if bitcode::may_read_files(&self.input) {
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

impl Record {
    pub(crate) fn of(ended: &Ended) -> Self {
        Self {
            time: ended.time,
            stdout: ended.stdout.clone().into(),
            stderr: ended.stderr.clone().into(),
        }
    }
}

fn key_of_command(context: &JobContext, step: &Step) -> io::Result<String> {
    let mut key = context.key("step", &step.tool)?;
    for arg in &step.args {
        match arg {
            StepArg::Word(word) => key.add(word),
            StepArg::Library(file) => key.add_file(&context.machine.path(file)),
            StepArg::Input(option, _) => key.add(option),
            StepArg::Output(_) => key.add(""),
            StepArg::Source(_) | StepArg::DependencyFile(_) => {
                return Err(io::ErrorKind::InvalidInput.into());
            }
        }
    }
    Ok(key.digest())
}
