//! Runs a graph of tasks, as many at once as there are slots. It knows nothing of the cache.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Child;

use libc::c_int;

use super::task::{Ended, Step, Task};
use crate::base::path::to_os_string;
use crate::clang::graph::Graph;
use crate::clang::job::Job;
use crate::execute::fallback::Fallback;
use crate::process::program::command_of;
use crate::process::signals::{self, Signals};
use crate::process::slots::Slots;
use crate::process::streams::{print, print_error};

/// Why the jobs were not finished.
pub enum Stop {
    Failure(Fallback),
    Signal(c_int),
}

enum State {
    Waiting(Step),
    Running(Child),
    Done,
}

/// One job on its way through the runner.
struct Node<'a> {
    job: &'a Job,
    task: Box<dyn Task + 'a>,
    prerequisites: Vec<usize>,
    state: State,
    /// The start of the names of the files for its standard streams.
    streams: PathBuf,
    may_have_written: bool,
}

/// `tasks` has one task for each job of the graph. On success their messages are printed in the
/// graph's order. Otherwise nothing is printed, and what they wrote is removed.
pub fn run<'a>(
    graph: &'a Graph,
    tasks: Vec<Box<dyn Task + 'a>>,
    scratch: &Path,
    mut slots: Slots,
    signals: &mut Signals,
) -> Result<(), Stop> {
    let mut nodes = Vec::new();
    for (index, mut task) in tasks.into_iter().enumerate() {
        nodes.push(Node {
            job: &graph.jobs[index],
            state: State::Waiting(task.first_step()),
            task,
            prerequisites: graph.prerequisites(index),
            streams: scratch.join(format!("job-{index}")),
            may_have_written: false,
        });
    }

    let outcome = run_to_end(&mut nodes, &mut slots, signals);
    if outcome.is_ok() {
        nodes.iter().for_each(Node::replay_output);
    } else {
        nodes.iter().for_each(Node::interrupt);
        nodes.iter_mut().for_each(Node::undo);
    }
    outcome
}

fn run_to_end(nodes: &mut [Node], slots: &mut Slots, signals: &mut Signals) -> Result<(), Stop> {
    loop {
        for node in nodes.iter_mut() {
            node.poll()?;
        }
        if nodes.iter().all(Node::is_done) {
            return Ok(());
        }

        let running = nodes.iter().filter(|node| node.is_running()).count();
        let ready: Vec<usize> = (0..nodes.len())
            .filter(|&index| nodes[index].can_start(nodes))
            .collect();
        let free = slots.reserve(running + ready.len()).saturating_sub(running);
        for index in ready.into_iter().take(free) {
            nodes[index].start().map_err(Fallback::from)?;
        }

        if let Some(signal) = signals.wait() {
            return Err(Stop::Signal(signal));
        }
    }
}

impl Node<'_> {
    fn is_done(&self) -> bool {
        matches!(self.state, State::Done)
    }

    fn is_running(&self) -> bool {
        matches!(self.state, State::Running(_))
    }

    fn can_start(&self, all: &[Node]) -> bool {
        let State::Waiting(step) = &self.state else {
            return false;
        };
        step.is_preparation || self.prerequisites.iter().all(|&index| all[index].is_done())
    }

    fn stream(&self, extension: &str) -> PathBuf {
        self.streams.with_extension(extension)
    }

    fn printed(&self, extension: &str) -> Vec<u8> {
        fs::read(self.stream(extension)).unwrap_or_default()
    }

    fn start(&mut self) -> io::Result<()> {
        let State::Waiting(step) = &self.state else {
            return Ok(());
        };
        self.may_have_written |= !step.is_preparation;
        fs::write(self.stream("in"), step.input)?;
        let mut command = command_of(&step.words);
        command.stdin(File::open(self.stream("in"))?);
        command.stdout(File::create(self.stream("out"))?);
        command.stderr(File::create(self.stream("err"))?);
        self.state = State::Running(signals::spawn_tied(&mut command)?);
        Ok(())
    }

    /// Moves on if its process has ended.
    fn poll(&mut self) -> Result<(), Fallback> {
        let State::Running(child) = &mut self.state else {
            return Ok(());
        };
        let Some(status) = child.try_wait()? else {
            return Ok(());
        };
        // Its process id is free again, and must not be signalled if the task fails.
        self.state = State::Done;
        let ended = Ended {
            success: status.success(),
            stderr: self.printed("err"),
        };
        match self.task.next_step(&ended)? {
            Some(step) => self.state = State::Waiting(step),
            None => log::info!("{}: done", self.job),
        }
        Ok(())
    }

    fn replay_output(&self) {
        let _ = print(self.printed("out"));
        print_error(self.printed("err"));
    }

    /// Asks its process to end. Clang removes its own partial files on this signal.
    fn interrupt(&self) {
        if let State::Running(child) = &self.state {
            signals::send(child, libc::SIGTERM);
        }
    }

    /// Waits for an interrupted process, and removes what the job wrote.
    fn undo(&mut self) {
        if let State::Running(child) = &mut self.state {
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
