//! Runs clang's jobs, as many at once as the user and the jobserver allow.
#![allow(clippy::disallowed_methods)]

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use jobserver::{Acquired, Client, HelperThread};
use libc::c_int;
use tempfile::TempDir;

use super::cache;
use super::cache::Cache;
use super::task::Task;
use crate::base::machine::Machine;
use crate::base::path::{Path, to_os_string};
use crate::base::vars;
use crate::clang::jobs;
use crate::clang::jobs::Job;
use crate::clang::listing::Listing;
use crate::plan::Plan;
use crate::process as launch;
use crate::process::compiler_command;
use crate::process::signals;
use crate::process::signals::Signals;

pub struct JobList {
    pub jobs: Vec<Job>,
    banner: Vec<u8>,
    /// Holds every temporary file of the jobs.
    scratch: TempDir,
}

enum Outcome {
    Built,
    Failed,
    Signalled(c_int),
}

pub fn list_jobs(machine: &dyn Machine, plan: &Plan) -> Result<JobList, String> {
    let scratch = tempfile::Builder::new()
        .prefix("hipshim-")
        .tempdir_in(launch::temporary_folder());
    let scratch = scratch.map_err(|error| format!("there is no temporary folder: {error}"))?;
    let mut command = compiler_command(
        machine,
        plan,
        &[vec!["-###".into()], plan.arguments.compact()].concat(),
    );
    command.env("TMPDIR", scratch.path());
    let answer =
        launch::capture(command, Duration::from_secs(60)).ok_or("clang did not list its jobs")?;
    let listing = Listing::parse(&answer.stderr);
    let mut jobs = jobs::recognise(&listing)?;
    if !answer.success || !answer.stdout.is_empty() {
        return Err("clang did more than list its jobs".to_owned());
    }
    jobs::keep_last_dependency_file(&mut jobs, &Path::from_native(scratch.path()));
    Ok(JobList {
        jobs,
        banner: listing.banner.into(),
        scratch,
    })
}

pub fn compile(machine: &dyn Machine, plan: &Plan) -> bool {
    // SAFETY: no file is open yet, so the descriptors that MAKEFLAGS names are make's or closed.
    let jobserver = plan
        .speedup
        .jobs
        .and_then(|_| unsafe { Client::from_env_ext(true) }.client.ok());
    let Ok(mut signals) = Signals::watch() else {
        return false;
    };
    let outcome = attempt(machine, plan, jobserver, &mut signals).unwrap_or(Outcome::Failed);
    // Everything is cleaned up by now. Ctrl-C also ends the jobs, which may be noticed first.
    match (outcome, signals.pending()) {
        (Outcome::Signalled(signal), _) | (_, Some(signal)) => signals::die_of(signal),
        (Outcome::Built, None) => true,
        (Outcome::Failed, None) => {
            signals.restore();
            false
        }
    }
}

fn attempt(
    machine: &dyn Machine,
    plan: &Plan,
    jobserver: Option<Client>,
    signals: &mut Signals,
) -> Option<Outcome> {
    let JobList {
        jobs,
        banner,
        scratch,
    } = list_jobs(machine, plan).ok()?;
    let cache = plan
        .speedup
        .cache
        .as_ref()
        .and_then(|folder| Cache::within(folder, cache::size_limit(machine).ok()?).open());
    let in_colour = wants_colour(machine, plan);
    let mut tasks = Vec::new();
    for (index, mut job) in jobs.into_iter().enumerate() {
        // The driver makes folders for some temporary files, and may have removed them again.
        for output in job
            .outputs
            .iter()
            .map(|output| std::path::PathBuf::from(to_os_string(output)))
        {
            output
                .parent()
                .filter(|folder| folder.starts_with(&scratch))
                .map(std::fs::create_dir_all)
                .transpose()
                .ok()?;
        }
        if in_colour && job.is_compiler() {
            job.words.insert(2, "-fcolor-diagnostics".into());
        }
        tasks.push(Task::new(
            machine,
            job,
            scratch.path().join(format!("job-{index}")),
            cache.as_ref(),
            &banner,
        ));
    }

    let mut slots = Slots::new(plan.speedup.jobs.unwrap_or(1), jobserver).ok()?;
    let outcome = run(machine, &mut tasks, &mut slots, signals).unwrap_or(Outcome::Failed);
    if matches!(outcome, Outcome::Built) {
        tasks.iter().for_each(Task::replay_output);
    } else {
        tasks.iter().for_each(Task::interrupt);
        tasks.iter_mut().for_each(Task::undo);
    }
    drop(tasks);
    cache.iter().for_each(Cache::trim);
    Some(outcome)
}

fn run(
    machine: &dyn Machine,
    tasks: &mut [Task],
    slots: &mut Slots,
    signals: &mut Signals,
) -> io::Result<Outcome> {
    loop {
        tasks.iter_mut().try_for_each(|task| task.poll(machine))?;
        if tasks.iter().all(Task::is_done) {
            return Ok(Outcome::Built);
        }
        let running = tasks.iter().filter(|task| task.is_running()).count();
        let ready: Vec<usize> = (0..tasks.len())
            .filter(|&index| tasks[index].can_start(tasks))
            .collect();
        let free = slots.reserve(running + ready.len()).saturating_sub(running);
        ready
            .into_iter()
            .take(free)
            .try_for_each(|index| tasks[index].start())?;
        if let Some(signal) = signals.wait() {
            return Ok(Outcome::Signalled(signal));
        }
    }
}

/// The driver turns colour on for a terminal, but under our `-###` it saw a pipe.
fn wants_colour(machine: &dyn Machine, plan: &Plan) -> bool {
    let terminal = machine.variable(vars::TERM).unwrap_or_default();
    let is_colour_terminal = terminal.ends_with(b"color")
        || [
            "ansi", "cygwin", "linux", "screen", "xterm", "vt100", "rxvt",
        ]
        .iter()
        .any(|name| terminal.starts_with(name.as_bytes()));
    let is_refused = |word: &bstr::BString| {
        [
            "-fno-color-diagnostics",
            "-fno-diagnostics-color",
            "-fdiagnostics-color=never",
        ]
        .iter()
        .any(|flag| word == flag)
    };
    io::stderr().is_terminal()
        && is_colour_terminal
        && machine.variable(vars::NO_COLOR).is_none()
        && !plan.arguments.expanded().iter().any(is_refused)
}

/// How many processes may run. Under a jobserver, each but the first needs a token.
struct Slots {
    limit: usize,
    jobserver: Option<(HelperThread, Receiver<io::Result<Acquired>>)>,
    tokens: Vec<Acquired>,
    awaited: usize,
}

impl Slots {
    fn new(limit: usize, client: Option<Client>) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let deliver = move |token: io::Result<Acquired>| {
            let _ = sender.send(token);
            signals::wake();
        };
        let helper = client
            .map(|client| client.into_helper_thread(deliver))
            .transpose()?;
        Ok(Self {
            limit,
            jobserver: helper.map(|helper| (helper, receiver)),
            tokens: Vec::new(),
            awaited: 0,
        })
    }

    /// Works towards `wanted` slots, and returns how many there are now.
    fn reserve(&mut self, wanted: usize) -> usize {
        let wanted = wanted.clamp(1, self.limit);
        let Some((helper, arrivals)) = &self.jobserver else {
            return wanted;
        };
        // A request that failed stays counted as awaited, so it is not repeated.
        for token in arrivals.try_iter().flatten() {
            self.awaited -= 1;
            self.tokens.push(token);
        }
        self.tokens.truncate(wanted - 1);
        while self.tokens.len() + self.awaited < wanted - 1 {
            helper.request_token();
            self.awaited += 1;
        }
        1 + self.tokens.len()
    }
}
