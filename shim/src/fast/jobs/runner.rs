//! Runs a graph of tasks, as many steps at once as there are slots. It knows nothing of the cache.

use std::fs::{self, File};
use std::io;
use std::mem;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use libc::c_int;

use super::task::{Channel, Ended, Request, Step, Task};
use crate::base::path::to_os_string;
use crate::clang::graph::Graph;
use crate::clang::job::Job;
use crate::fast::fallback::Fallback;
use crate::process::listener::Listener;
use crate::process::program::command_of;
use crate::process::signals::{self, Signals};
use crate::process::slots::Slots;
use bstr::BString;

/// Why the jobs were not finished.
pub enum Stop {
    Failure(Fallback),
    Signal(c_int),
}

/// The tasks of one graph. `tasks` and `channels` have one entry for each job.
pub struct Run<'a> {
    pub graph: &'a Graph,
    pub tasks: Vec<Task<'a>>,
    pub channels: &'a [Channel],
    pub environment: &'a [(&'static str, BString)],
    pub scratch: &'a Path,
}

enum State {
    /// Its task can go on.
    Active,
    AwaitingPrerequisites,
    AwaitingSlot(Step),
    Running(Child, Instant),
    Done(Ended),
}

/// One job on its way through the runner.
struct Node<'a> {
    job: &'a Job,
    task: Task<'a>,
    channel: &'a Channel,
    environment: &'a [(&'static str, BString)],
    prerequisites: Vec<usize>,
    state: State,
    /// The start of the names of the files for its standard streams.
    streams: PathBuf,
    /// Takes the place of the file for messages, while a step runs that must be silent.
    listener: Option<Listener>,
    may_have_written: bool,
}

impl Run<'_> {
    /// Gives how each job ended, in the graph's order. If the source has errors, the list ends with
    /// the first pass that reports them, as clang's own run would. Unless all succeed, what the
    /// jobs wrote is removed.
    pub fn finish(self, mut slots: Slots, signals: &mut Signals) -> Result<Vec<Ended>, Stop> {
        let mut nodes = Vec::new();
        for (index, task) in self.tasks.into_iter().enumerate() {
            nodes.push(Node {
                job: &self.graph.jobs[index],
                task,
                channel: &self.channels[index],
                environment: self.environment,
                prerequisites: self.graph.prerequisites(index),
                state: State::Active,
                streams: self.scratch.join(format!("job-{index}")),
                listener: None,
                may_have_written: false,
            });
        }

        let outcome = run_to_end(self.graph, &mut nodes, &mut slots, signals);
        if outcome.is_err() || nodes.iter().any(Node::has_failed) {
            abandon(&mut nodes);
        }
        outcome?;
        Ok(nodes.into_iter().filter_map(Node::into_ended).collect())
    }
}

fn run_to_end(
    graph: &Graph,
    nodes: &mut Vec<Node>,
    slots: &mut Slots,
    signals: &mut Signals,
) -> Result<(), Stop> {
    // Checking a pass's header takes tens of milliseconds, in which earlier passes can run.
    for index in 0..nodes.len() {
        let (earlier, rest) = nodes.split_at_mut(index);
        rest[0].advance(earlier)?;
        start_steps(nodes, slots).map_err(Fallback::from)?;
    }
    loop {
        // In the graph's order, so that one round serves a whole chain of jobs.
        for index in 0..nodes.len() {
            let (earlier, rest) = nodes.split_at_mut(index);
            rest[0].advance(earlier)?;
        }
        if let Some(index) = nodes.iter().position(Node::has_failed) {
            if !graph.ends_with_first_error() || !nodes[index].has_found_errors() {
                return Err(Fallback::JobFailed(nodes[index].job.to_string()).into());
            }
            abandon(&mut nodes.split_off(index + 1));
        }
        if nodes
            .iter()
            .all(|node| matches!(node.state, State::Done(_)))
        {
            return Ok(());
        }

        start_steps(nodes, slots).map_err(Fallback::from)?;
        if let Some(signal) = signals.wait() {
            return Err(Stop::Signal(signal));
        }
    }
}

fn start_steps(nodes: &mut [Node], slots: &mut Slots) -> io::Result<()> {
    let running = nodes
        .iter()
        .filter(|node| matches!(node.state, State::Running(..)))
        .count();
    let is_ready = |node: &&mut Node| matches!(node.state, State::AwaitingSlot(_));
    let ready: Vec<&mut Node> = nodes.iter_mut().filter(is_ready).collect();
    let free = slots.reserve(running + ready.len()).saturating_sub(running);
    ready.into_iter().take(free).try_for_each(Node::start)
}

fn abandon(nodes: &mut [Node]) {
    nodes.iter().for_each(Node::interrupt);
    nodes.iter_mut().for_each(Node::undo);
}

impl Node<'_> {
    fn has_succeeded(&self) -> bool {
        matches!(&self.state, State::Done(ended) if ended.is_success())
    }

    fn has_failed(&self) -> bool {
        matches!(&self.state, State::Done(ended) if !ended.is_success())
    }

    fn has_found_errors(&self) -> bool {
        self.job.is_pass() && matches!(&self.state, State::Done(ended) if ended.is_refusal())
    }

    fn into_ended(self) -> Option<Ended> {
        match self.state {
            State::Done(ended) => Some(ended),
            _ => None,
        }
    }

    /// Goes on until its task has to wait.
    fn advance(&mut self, earlier: &[Node]) -> Result<(), Fallback> {
        loop {
            match &mut self.state {
                State::Active => self.resume_task()?,
                State::AwaitingPrerequisites => {
                    if !self
                        .prerequisites
                        .iter()
                        .all(|&index| earlier[index].has_succeeded())
                    {
                        return Ok(());
                    }
                    self.may_have_written = true;
                    self.answer(Ended::default());
                }
                State::Running(child, started) => {
                    let Some(status) = child.try_wait()? else {
                        if self.listener.as_ref().is_some_and(Listener::has_just_heard) {
                            self.interrupt();
                        }
                        return Ok(());
                    };
                    let time = started.elapsed();
                    let (stdout, stderr) = (self.printed("out"), self.messages());
                    self.answer(Ended {
                        status,
                        stdout,
                        stderr,
                        time,
                    });
                }
                State::AwaitingSlot(_) | State::Done(_) => return Ok(()),
            }
        }
    }

    fn answer(&mut self, ended: Ended) {
        self.channel.answer.set(Some(ended));
        self.state = State::Active;
    }

    fn resume_task(&mut self) -> Result<(), Fallback> {
        let progress = self
            .task
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()));
        self.state = match (progress, self.channel.request.take()) {
            (Poll::Ready(ended), _) => {
                let ended = ended?;
                log::info!(
                    "{}: {}",
                    self.job,
                    if ended.is_success() { "done" } else { "failed" }
                );
                State::Done(ended)
            }
            (Poll::Pending, Some(Request::Run(step))) => State::AwaitingSlot(step),
            (Poll::Pending, _) => State::AwaitingPrerequisites,
        };
        Ok(())
    }

    fn stream(&self, extension: &str) -> PathBuf {
        self.streams.with_extension(extension)
    }

    fn printed(&self, extension: &str) -> Vec<u8> {
        fs::read(self.stream(extension)).unwrap_or_default()
    }

    fn messages(&mut self) -> Vec<u8> {
        match self.listener.take().map(Listener::finish) {
            Some(true) => b"(a message)".to_vec(),
            Some(false) => Vec::new(),
            None => self.printed("err"),
        }
    }

    fn start(&mut self) -> io::Result<()> {
        let State::AwaitingSlot(step) = mem::replace(&mut self.state, State::Active) else {
            return Ok(());
        };
        fs::write(self.stream("in"), step.input)?;
        let mut command = command_of(&step.words);
        command.envs(
            self.environment
                .iter()
                .map(|(name, value)| (name, to_os_string(value))),
        );
        command.stdin(File::open(self.stream("in"))?);
        command.stdout(File::create(self.stream("out"))?);
        if step.must_be_silent {
            let (listener, pipe) = Listener::start()?;
            self.listener = Some(listener);
            command.stderr(pipe);
        } else {
            command.stderr(File::create(self.stream("err"))?);
        }
        // What an interrupted tool leaves behind then goes with our directory.
        command.envs(self.streams.parent().map(|scratch| ("TMPDIR", scratch)));
        self.state = State::Running(signals::spawn_tied(&mut command)?, Instant::now());
        Ok(())
    }

    /// Asks its process to end. Clang removes its own partial files on this signal.
    fn interrupt(&self) {
        if let State::Running(child, _) = &self.state {
            signals::send(child, libc::SIGTERM);
        }
    }

    /// Waits for an interrupted process, and removes what the job wrote.
    fn undo(&mut self) {
        if let State::Running(child, _) = &mut self.state {
            let _ = child.wait();
        }
        if !self.may_have_written {
            return;
        }
        for output in self.job.outputs.iter().map(|output| to_os_string(output)) {
            if fs::symlink_metadata(&output).is_ok_and(|metadata| metadata.is_file()) {
                let _ = fs::remove_file(output);
            }
        }
    }
}

impl From<Fallback> for Stop {
    fn from(why: Fallback) -> Self {
        Self::Failure(why)
    }
}
