//! Carries a command out by running the jobs that clang lists under `-###`.
#![allow(clippy::disallowed_methods)]

pub(crate) mod chain;
pub(crate) mod context;
mod cuid;
pub(crate) mod dependencies;
pub(crate) mod device_link;
pub(super) mod expansion;
pub(crate) mod journal;
pub(crate) mod linker_wrapper;
pub(crate) mod remote;
pub(super) mod runner;
pub(crate) mod stop;
pub(crate) mod worker;

use std::fs;
use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

use super::fallback::Fallback;
use super::plain;
use super::timings::Recorder;
use crate::base::Path;
use crate::base::path::to_os_string;
use crate::cache::store::{Store, checksum};
use crate::clang::graph::Graph;
use crate::clang::job::{Job, JobKind};
use crate::clang::listing::{self, Listing};
use crate::machine::settings::{Farm, Settings};
use crate::machine::{Machine, vars};
use crate::plan::Plan;
use crate::process::capture::capture;
use crate::process::launch::defer_signals;
use crate::process::load::Load;
use crate::process::scratch;
use crate::process::slots::{Jobserver, Slots};
use crate::process::streams::{print, print_error};
use context::JobContext;
use dependencies::Wanted;
use journal::Journal;
use runner::Runner;
use stop::Stop;
use worker::{Ended, Worker};

const LISTING_TIME: Duration = Duration::from_secs(60);

/// What the driver says to a command with nothing to do.
const NO_INPUT: &str = "no input files";

/// Has glibc's malloc use huge pages, since clang spends about a tenth of a short pass on page faults.
const HUGE_PAGES: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216";

/// Prefixes of the `TERM` values for which clang assumes colour.
const COLOUR_TERMINALS: [&str; 7] = [
    "ansi", "cygwin", "linux", "screen", "xterm", "vt100", "rxvt",
];

/// Where and how a command's jobs run.
pub(crate) struct Means<'a> {
    /// How many jobs may run at once.
    pub job_count: usize,
    pub store: Option<Store>,
    pub farm: Option<&'a Farm>,
    pub journal: &'a Journal,
    pub recorder: Option<Recorder<'a>>,
    /// Whether the output must have the plain command's bytes, even with no `-cuid`.
    pub needs_plain_cuid: bool,
    /// For a job's index: the jobs just before it whose output only it reads, and which it may not need.
    pub maybe_dead: fn(&Graph, usize) -> Range<usize>,
    /// Runs one job.
    pub run_job: &'a (dyn Fn(&JobContext, &Worker) -> Result<Ended, Stop> + Sync),
    /// Called at the end with the jobs' results, up to the first failure.
    pub afterwards: &'a dyn Fn(&JobContext, &[Ended]),
}

/// A command's jobs, ready to run.
struct Jobs {
    graph: Graph,
    dependency_files: Vec<Wanted>,
    /// The version banner that clang prints under `-###`.
    banner: BString,
    environment: Vec<(&'static str, BString)>,
    /// Holds every temporary file of the jobs.
    scratch: TempDir,
}

/// Returns the exit code. After an `Err`, nothing of the attempt remains. If a fatal signal arrives,
/// this process dies of it.
pub(crate) fn run(machine: &dyn Machine, plan: &Plan, means: &Means) -> Result<i32, Fallback> {
    let jobserver = match means.job_count {
        1 => None,
        // SAFETY: no pipe of ours is open.
        _ => unsafe { Jobserver::inherit() },
    };
    let deferral = defer_signals().map_err(|error| Fallback::System(error.message))?;
    // Declare the load first, so that compiles that start together see each other before their second jobs.
    let load = Load::of(machine);
    load.declare(1);
    let endings = Jobs::list(machine, plan).and_then(|mut jobs| {
        if means.needs_plain_cuid
            && !plan
                .arguments
                .expanded()
                .iter()
                .any(|it| it.starts_with(b"-cuid="))
        {
            let plain = plain::compiler(machine, plan).command(&plain_arguments(plan));
            cuid::copy_from(plain, jobs.scratch.path(), &mut jobs.graph)?;
        }
        jobs.prepare(machine.settings(), plan)?;
        let slots = Slots::new(means.job_count, jobserver, load)?;
        let mut endings = jobs.run(machine, means, slots)?;
        let last = jobs.graph.jobs.iter().zip(&mut endings).next_back();
        if let Some((job, ended)) = last.filter(|(_, ended)| ended.is_refusal())
            && let Some(message) = job.failure_message()
        {
            ended
                .stderr
                .extend(as_driver_error(machine, plan, &message)?);
        }
        Ok(endings)
    });
    drop(deferral);
    Ok(report(&endings?))
}

/// Lists the jobs without running any.
pub(crate) fn graph(machine: &dyn Machine, plan: &Plan) -> Result<Graph, Fallback> {
    let _deferral = defer_signals();
    Ok(Jobs::list(machine, plan)?.graph)
}

fn plain_arguments(plan: &Plan) -> Vec<BString> {
    [plan.main_arguments(), plan.steps.further_arguments("")].concat()
}

fn own_digest() -> io::Result<String> {
    // That link still leads to this program after an upgrade has replaced its file.
    checksum("/proc/self/exe".as_ref()).or_else(|_| checksum(&std::env::current_exe()?))
}

/// Formats `message` as an error of the driver's. The driver chooses its own name and colours, so we
/// run it with no input and reuse that error line.
fn as_driver_error(machine: &dyn Machine, plan: &Plan, message: &str) -> Result<Vec<u8>, Fallback> {
    let has_colour = wants_colour(machine.settings(), plan) || plan.workload.forces_colour;
    let arguments = Vec::from_iter(has_colour.then(|| "-fcolor-diagnostics".into()));
    let answer = capture(
        plain::compiler(machine, plan).command(&arguments),
        LISTING_TIME,
    );
    let said = answer.map(|it| it.stderr).unwrap_or_default();
    let line = said
        .lines_with_terminator()
        .find(|it| it.contains_str(NO_INPUT));
    Ok(line.ok_or(Fallback::NoListing)?.replace(NO_INPUT, message))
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
        let compiler = plain::compiler(machine, plan);
        let ask = |arguments: Vec<BString>| {
            let mut command = compiler.command(&listing::arguments_for(arguments));
            command.env("TMPDIR", scratch.path());
            capture(command, LISTING_TIME).ok_or(Fallback::NoListing)
        };
        let shows_assembly = plan.workload.assembly_option.map(BString::from);
        let answer = ask(shows_assembly
            .into_iter()
            .chain(plan.arguments.compact())
            .collect())?;

        let mut listing = Listing::parse(&answer.stderr);
        if listing.records_command() {
            // The output records the command, so record the plain one, whose arguments differ from ours.
            let plain = ask(plain_arguments(plan))?;
            let recorded = listing.record_command_of(&Listing::parse(&plain.stderr));
            recorded.ok_or(Fallback::NoListing)?;
        }
        let (banner, assembly) = (listing.banner.clone(), listing.assembly.clone());
        let mut graph = Graph::of(listing).map_err(Fallback::Unrecognised)?;
        if !answer.success || !answer.stdout.is_empty() {
            return Err(Fallback::ListingDidMore);
        }
        if let Some(file) = graph
            .jobs
            .iter()
            .find(|it| it.kind == JobKind::Embed)
            .and_then(Job::generated_assembly)
        {
            fs::write(to_os_string(file), assembly)?;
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

    fn prepare(&mut self, settings: &Settings, plan: &Plan) -> Result<(), Fallback> {
        if wants_colour(settings, plan) {
            self.force_colour();
        }
        if !settings.tunes_glibc {
            self.environment
                .push((vars::GLIBC_TUNABLES, HUGE_PAGES.into()));
        }
        self.make_output_dirs()
    }

    fn run(
        &self,
        machine: &dyn Machine,
        means: &Means,
        slots: Slots,
    ) -> Result<Vec<Ended>, Fallback> {
        let maybe_dead = |index| (means.maybe_dead)(&self.graph, index);
        let runner = Runner {
            graph: &self.graph,
            recorder: means.recorder.as_ref(),
            slots,
            environment: &self.environment,
            scratch: self.scratch.path(),
            maybe_dead: (0..self.graph.jobs.len()).map(maybe_dead).collect(),
        };
        let build = means.store.is_some().then(own_digest).transpose()?;
        let context = JobContext {
            machine,
            store: means.store.as_ref().filter(|it| it.prepare()),
            journal: means.journal,
            graph: &self.graph,
            farm: means.farm,
            tools: Default::default(),
            expansions: Default::default(),
            build: &build.unwrap_or_default(),
            banner: &self.banner,
            environment: &self.environment,
        };
        let mut endings = runner.run(&|worker| (means.run_job)(&context, worker))?;
        linker_wrapper::take_over_messages(&self.graph, &mut endings);
        if endings.iter().all(Ended::is_success) {
            self.dependency_files
                .iter()
                .try_for_each(|it| it.write(&endings))?;
        }
        (means.afterwards)(&context, &endings);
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

/// Whether the driver would have used colour, had its stderr not been our pipe under `-###`. This
/// follows clang's rule for terminals, not hipshim's.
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
