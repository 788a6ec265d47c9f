//! Carries a command out by running the jobs that clang lists under `-###`.
#![allow(clippy::disallowed_methods)]

mod chain;
mod codegen;
mod context;
mod dependencies;
mod expansion;
mod front_end;
mod groups;
mod inline_assembly;
mod late_fat_binary;
mod linker_wrapper;
mod messages;
mod pass;
mod pch;
mod remote;
mod revived_warnings;
mod runner;
mod search;
mod stop;
mod worker;

use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

use super::fallback::Fallback;
use super::journal::Journal;
use super::preview::{Placement, Preview};
use super::speedups::Speedups;
use crate::base::Path;
use crate::base::path::to_os_string;
use crate::cache::store::checksum;
use crate::clang::graph::Graph;
use crate::clang::job::{Job, JobKind, WRAPPER_JOBS};
use crate::clang::listing::{self, Listing};
use crate::execute;
use crate::machine::settings::Settings;
use crate::machine::{Machine, vars};
use crate::plan::Plan;
use crate::process::capture::capture;
use crate::process::launch::defer_signals;
use crate::process::scratch;
use crate::process::slots::{Jobserver, Slots};
use crate::process::streams::{print, print_error};
use context::{JobContext, Pass};
use dependencies::Wanted;
use runner::Runner;
use stop::Stop;
use worker::{Ended, Worker};

const LISTING_TIME: Duration = Duration::from_secs(60);

/// Clang spends about a tenth of a short pass on page faults.
const HUGE_PAGES: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216";

/// How the names of the terminals start that clang takes to have colours.
const COLOUR_TERMINALS: [&str; 7] = [
    "ansi", "cygwin", "linux", "screen", "xterm", "vt100", "rxvt",
];

/// A command's jobs, ready to run.
struct Jobs {
    graph: Graph,
    dependency_files: Vec<Wanted>,
    /// What clang says about itself.
    banner: BString,
    environment: Vec<(&'static str, BString)>,
    /// Holds every temporary file of the jobs.
    scratch: TempDir,
}

/// Returns the exit code. After an `Err`, nothing of the attempt remains.
/// After a signal, this process ends by it.
pub fn compile(
    machine: &dyn Machine,
    plan: &Plan,
    speedups: &Speedups,
    journal: &Journal,
) -> Result<i32, Fallback> {
    let jobserver = match speedups.jobs {
        1 => None,
        // SAFETY: no pipe of ours is open.
        _ => unsafe { Jobserver::inherit() },
    };
    let deferral = defer_signals().map_err(|error| Fallback::System(error.message))?;
    let endings = Jobs::list(machine, plan).and_then(|mut jobs| {
        jobs.prepare(machine.settings(), plan, speedups.jobs, jobserver.is_some())?;
        jobs.run(
            machine,
            speedups,
            journal,
            Slots::new(speedups.jobs, jobserver)?,
        )
    });
    drop(deferral);
    Ok(report(&endings?))
}

pub fn preview(
    machine: &dyn Machine,
    plan: &Plan,
    speedups: &Speedups,
) -> Result<Preview, Fallback> {
    let _deferral = defer_signals();
    let graph = Jobs::list(machine, plan)?.graph;
    let jobs = &graph.jobs;
    let mut to_split = jobs
        .iter()
        .filter(|job| speedups.groups.is_some() && groups::are_for(job));
    let mut passes = jobs.iter().filter(|job| job.is_pass() && speedups.is_fast);
    let on_farm = jobs.iter().filter(|_| speedups.farm.is_some());
    Ok(Preview {
        uncached_because: passes
            .find_map(|job| pch::recipe::obstacle(job, speedups.precompiles_cxx20)),
        unsplit_because: to_split.find_map(|job| groups::obstacle(&graph, job)),
        farm: on_farm.map(|job| placement(job, speedups)).collect(),
    })
}

fn placement(job: &Job, speedups: &Speedups) -> Placement {
    let is_fast = speedups.is_fast;
    let obstacle = remote::obstacle(job).filter(|_| job.is_hip_pass());
    let sent = match job.kind {
        JobKind::WrappedDeviceLink if is_fast => {
            Some("each target's code generation, unless it is cached")
        }
        JobKind::WrappedDeviceLink => Some("each target's code generation"),
        _ if !job.is_hip_pass() || obstacle.is_some() => None,
        _ if is_fast => Some("its code generation, unless that is cached"),
        _ if speedups.groups.is_some() && groups::are_for(job) => Some("its code generation"),
        _ => Some("all of it"),
    };
    Placement {
        job: job.to_string(),
        sent,
        kept_because: obstacle.map(|it| it.to_string()),
    }
}

fn own_digest() -> io::Result<String> {
    // That link still leads to this program after an upgrade has replaced its file.
    checksum("/proc/self/exe".as_ref()).or_else(|_| checksum(&std::env::current_exe()?))
}

fn run_job(context: &JobContext, worker: &Worker) -> Result<Ended, Stop> {
    let job = worker.job;
    if job.is_hip_pass() {
        pass::run(Pass {
            context,
            worker,
            job,
        })
    } else if job.kind == JobKind::WrappedDeviceLink && (context.is_fast || context.farm.is_some())
    {
        linker_wrapper::run(context, worker)
    } else {
        worker.run_plainly()
    }
}

/// Prints what the jobs printed, in the driver's order, and returns the exit code.
fn report(endings: &[Ended]) -> i32 {
    for ended in endings {
        let _ = print(&ended.stdout);
        print_error(&ended.stderr);
    }
    i32::from(!endings.iter().all(Ended::is_success))
}

impl Jobs {
    fn list(machine: &dyn Machine, plan: &Plan) -> Result<Self, Fallback> {
        let scratch = scratch::dir().map_err(|error| Fallback::NoScratchDir(error.to_string()))?;
        let compiler = execute::compiler(machine, plan);
        let mut command = compiler.command(&listing::arguments_for(plan.arguments.compact()));
        command.env("TMPDIR", scratch.path());
        let answer = capture(command, LISTING_TIME).ok_or(Fallback::NoListing)?;

        let listing = Listing::parse(&answer.stderr);
        let banner = listing.banner.clone();
        let mut graph = Graph::of(listing).map_err(Fallback::Unrecognised)?;
        if !answer.success || !answer.stdout.is_empty() {
            return Err(Fallback::ListingDidMore);
        }
        let dependency_files = dependencies::divert(
            &mut graph,
            &Path::from_native(scratch.path()),
            plan.workload.compiler_spaces_empty_rules,
        );
        Ok(Self {
            graph,
            dependency_files,
            banner,
            environment: plan.environment.clone(),
            scratch,
        })
    }

    fn prepare(
        &mut self,
        settings: &Settings,
        plan: &Plan,
        job_count: usize,
        has_jobserver: bool,
    ) -> Result<(), Fallback> {
        if wants_colour(settings, plan) {
            self.force_colour();
        }
        if !settings.tunes_glibc {
            self.environment
                .push((vars::GLIBC_TUNABLES, HUGE_PAGES.into()));
        }
        // The wrapper runs alone, but takes no tokens.
        let is_wrapper = |job: &&mut Job| job.kind == JobKind::WrappedDeviceLink && !has_jobserver;
        for wrapper in self.graph.jobs.iter_mut().filter(is_wrapper) {
            wrapper
                .words
                .insert(1, format!("{}{job_count}", WRAPPER_JOBS).into());
        }
        self.make_output_dirs()
    }

    fn run(
        &self,
        machine: &dyn Machine,
        speedups: &Speedups,
        journal: &Journal,
        slots: Slots,
    ) -> Result<Vec<Ended>, Fallback> {
        let runner = Runner {
            graph: &self.graph,
            slots,
            environment: &self.environment,
            scratch: self.scratch.path(),
        };
        let mut endings =
            if speedups.is_fast || speedups.groups.is_some() || speedups.farm.is_some() {
                let store = speedups.store();
                let context = JobContext {
                    machine,
                    store: store.as_ref().filter(|it| it.prepare()),
                    journal,
                    graph: &self.graph,
                    is_fast: speedups.is_fast,
                    precompiles_cxx20: speedups.precompiles_cxx20,
                    groups: speedups.groups,
                    farm: speedups.farm.as_ref(),
                    tools: Default::default(),
                    expansions: Default::default(),
                    build: &speedups
                        .is_fast
                        .then(own_digest)
                        .transpose()?
                        .unwrap_or_default(),
                    banner: &self.banner,
                };
                runner.run(&|worker| run_job(&context, worker))?
            } else {
                runner.run(&|worker| worker.run_plainly())?
            };
        linker_wrapper::take_over_messages(&self.graph, &mut endings);
        if endings.iter().all(Ended::is_success) {
            self.dependency_files.iter().try_for_each(Wanted::write)?;
        }
        Ok(endings)
    }

    /// The driver makes directories for some temporary files, and may have removed them again.
    fn make_output_dirs(&self) -> Result<(), Fallback> {
        for output in self.graph.jobs.iter().flat_map(|job| &job.outputs) {
            let output = PathBuf::from(to_os_string(output));
            if let Some(dir) = output.parent()
                && dir.starts_with(&self.scratch)
            {
                fs::create_dir_all(dir)?;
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
