//! Carries a command out by running the jobs that clang lists under `-###`.
#![allow(clippy::disallowed_methods)]

mod headers;
mod runner;
mod task;

use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

use super::fallback::Fallback;
use super::journal::Journal;
use super::strategy::Speedups;
use crate::base::machine::Machine;
use crate::base::path::{Path, to_os_string};
use crate::base::settings::Settings;
use crate::cache::store::Store;
use crate::clang::graph::Graph;
use crate::clang::listing::{self, Listing};
use crate::plan::Plan;
use crate::process::capture::capture;
use crate::process::program::Program;
use crate::process::scratch;
use crate::process::signals::{self, Signals};
use crate::process::slots::{Jobserver, Slots};
use headers::HeaderCache;
use runner::Stop;
use task::{PlainTask, Task};

const LISTING_TIME: Duration = Duration::from_secs(60);

/// How the names of the terminals start that clang takes to have colours.
const COLOUR_TERMINALS: [&str; 7] = [
    "ansi", "cygwin", "linux", "screen", "xterm", "vt100", "rxvt",
];

/// A command's jobs, ready to run.
struct Jobs {
    graph: Graph,
    /// What clang says about itself.
    banner: BString,
    /// Holds every temporary file of the jobs.
    scratch: TempDir,
}

/// After an error, nothing of the attempt remains. After a signal, this process ends by it.
pub fn compile(
    machine: &dyn Machine,
    compiler: &Program,
    plan: &Plan,
    speedups: &Speedups,
) -> Result<(), Fallback> {
    let jobserver = match speedups.jobs {
        1 => None,
        // SAFETY: we have opened no file yet.
        _ => unsafe { Jobserver::inherit() },
    };
    let mut signals = Signals::watch()?;

    let outcome = attempt(machine, compiler, plan, speedups, jobserver, &mut signals);

    // Everything is cleaned up by now. Ctrl-C also ends the jobs, which may be noticed first.
    match (outcome, signals.pending()) {
        (Err(Stop::Signal(signal)), _) | (_, Some(signal)) => signals::die_of(signal),
        (Err(Stop::Failure(why)), None) => {
            signals.restore();
            Err(why)
        }
        (Ok(()), None) => Ok(()),
    }
}

/// What would keep some pass from using the cache.
pub fn preview(
    compiler: &Program,
    plan: &Plan,
    speedups: &Speedups,
) -> Result<Option<Fallback>, Fallback> {
    let jobs = Jobs::list(compiler, plan)?;
    if speedups.cache.is_none() {
        return Ok(None);
    }
    let mut passes = jobs.graph.jobs.iter().filter(|job| job.is_pass());
    Ok(passes.find_map(headers::prefix::obstacle))
}

fn attempt(
    machine: &dyn Machine,
    compiler: &Program,
    plan: &Plan,
    speedups: &Speedups,
    jobserver: Option<Jobserver>,
    signals: &mut Signals,
) -> Result<(), Stop> {
    let mut jobs = Jobs::list(compiler, plan)?;
    jobs.make_output_folders()?;
    if wants_colour(machine.settings(), plan) {
        jobs.force_colour();
    }

    let cache_settings = speedups.cache.as_ref();
    let store = cache_settings.map(|cache| Store::within(&cache.folder, cache.limit));
    let is_usable = store.as_ref().is_some_and(Store::prepare);
    let journal = Journal::of(speedups);
    let cache = store.as_ref().map(|store| HeaderCache {
        machine,
        store: is_usable.then_some(store),
        journal: &journal,
        banner: &jobs.banner,
        scratch: jobs.scratch.path(),
    });

    let mut tasks: Vec<Box<dyn Task>> = Vec::new();
    for (index, job) in jobs.graph.jobs.iter().enumerate() {
        tasks.push(match &cache {
            Some(cache) if job.is_pass() => Box::new(cache.task(index, job)),
            _ => Box::new(PlainTask(job)),
        });
    }
    let slots = Slots::new(speedups.jobs, jobserver).map_err(Fallback::from)?;
    let outcome = runner::run(&jobs.graph, tasks, jobs.scratch.path(), slots, signals);
    if let Some(store) = store.filter(|_| is_usable) {
        store.trim();
    }
    outcome
}

impl Jobs {
    fn list(compiler: &Program, plan: &Plan) -> Result<Self, Fallback> {
        let scratch =
            scratch::folder().map_err(|error| Fallback::NoScratchFolder(error.to_string()))?;
        let mut command = compiler.command(&listing::arguments_for(plan.arguments.compact()));
        command.env("TMPDIR", scratch.path());
        let answer = capture(command, LISTING_TIME).ok_or(Fallback::NoListing)?;

        let listing = Listing::parse(&answer.stderr);
        let banner = listing.banner.clone();
        let mut graph = Graph::of(listing).map_err(Fallback::Unrecognised)?;
        if !answer.success || !answer.stdout.is_empty() {
            return Err(Fallback::ListingDidMore);
        }
        graph.keep_last_dependency_file(&Path::from_native(scratch.path()));
        Ok(Self {
            graph,
            banner,
            scratch,
        })
    }

    /// The driver makes folders for some temporary files, and may have removed them again.
    fn make_output_folders(&self) -> Result<(), Fallback> {
        for output in self.graph.jobs.iter().flat_map(|job| &job.outputs) {
            let output = PathBuf::from(to_os_string(output));
            if let Some(folder) = output.parent()
                && folder.starts_with(&self.scratch)
            {
                fs::create_dir_all(folder)?;
            }
        }
        Ok(())
    }

    fn force_colour(&mut self) {
        for pass in self.graph.jobs.iter_mut().filter(|job| job.is_pass()) {
            // Straight after the program and `-cc1`.
            pass.words.insert(2, "-fcolor-diagnostics".into());
        }
    }
}

/// What the driver would have decided, had it not seen our pipe under `-###`. So this follows
/// clang's rule for terminals, not ours.
fn wants_colour(settings: &Settings, plan: &Plan) -> bool {
    let Some(terminal) = &settings.terminal else {
        return false;
    };
    let is_known = COLOUR_TERMINALS
        .iter()
        .any(|it| terminal.starts_with_str(it));
    let has_colours = is_known || terminal.ends_with(b"color");
    let is_refused = settings.refuses_colour || plan.workload.refuses_colour;
    has_colours && !is_refused && io::stderr().is_terminal()
}
