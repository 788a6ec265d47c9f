//! What the later layers ask of a backend.

use bstr::BString;

use super::invoked_as::InvokedAs;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::base::stream::Stream;
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::Change;

/// Stands, in the words of a plan, for a temporary directory that is made when the plan is run.
pub const SCRATCH: &str = "<scratch>";

/// The stages from typed words to a compiler's command, in their order. Only `facts` gets a
/// `Probe`, so only it can start a process.
pub trait Backend {
    /// The command, as this backend's option table reads it.
    type Call;
    /// The compiler, and the parts that it builds with.
    type Install;
    /// The facts that cost a process or a long read.
    type ProbedFacts;
    /// What was chosen on the way to the edits, for reports.
    type Decisions;

    fn parse(machine: &dyn Machine, invoked_as: InvokedAs, typed: &[BString])
    -> Result<Self::Call>;

    /// The call comes back with what the compiler's own configuration, and its inputs, add to it.
    fn detect(machine: &dyn Machine, call: Self::Call) -> Result<(Self::Call, Self::Install)>;

    /// The compiler, if one was found.
    fn compiler(install: &Self::Install) -> Option<&Path>;

    fn facts(
        machine: &dyn Machine,
        probe: &dyn Probe,
        call: &Self::Call,
        install: &Self::Install,
    ) -> Self::ProbedFacts;

    fn rewrite<'a>(
        machine: &dyn Machine,
        call: &'a Self::Call,
        install: &Self::Install,
        facts: &Self::ProbedFacts,
    ) -> Result<(Rewrite<'a>, Self::Decisions)>;
}

/// A backend's answer to one call.
pub struct Rewrite<'a> {
    pub compiler: Path,
    /// The user's arguments, which the changes refer to.
    pub args: &'a [Arg],
    pub changes: Vec<Change>,
    pub steps: Steps,
    /// Variables that the compiler gets in addition to ours.
    pub environment: Vec<(&'static str, BString)>,
    pub warnings: Vec<Diagnostic>,
    pub workload: Workload,
}

/// What has to be done before and after the compiler's main run. An ordinary compile has none of it.
#[derive(Default)]
pub struct Steps {
    pub scratch_files: Vec<ScratchFile>,
    /// The arguments of the runs of the compiler that have to succeed first.
    pub earlier_runs: Vec<Vec<BString>>,
    pub dependencies: Option<DeviceDependencies>,
    pub cache_digest: Option<CacheDigest>,
}

/// A file that is made in [`SCRATCH`].
#[derive(Clone)]
pub struct ScratchFile {
    pub name: String,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Text(BString),
    /// That of this file, by an absolute path.
    SameAs(Path),
}

impl ScratchFile {
    pub fn word(&self) -> BString {
        format!("{SCRATCH}/{}", self.name).into()
    }
}

/// The dependencies that a command asks for, where the compiler would leave out the device passes'.
pub struct DeviceDependencies {
    pub listing: Listing,
    /// Where the rules are written. `None` for standard output.
    pub outputs: Vec<Option<Path>>,
    pub has_host_pass: bool,
    /// `-MP`.
    pub has_empty_rules: bool,
}

/// How the device passes come to print their rules.
#[derive(Clone)]
pub enum Listing {
    /// The main run gets these further arguments.
    InMainRun(Vec<BString>),
    /// The compiler runs once more, with these arguments and no launcher.
    OwnRun(Vec<BString>),
}

impl Steps {
    pub fn uses_scratch(&self) -> bool {
        !self.scratch_files.is_empty() || !self.earlier_runs.is_empty()
    }

    /// What the main run gets after the user's arguments and the edits.
    pub fn further_arguments(&self, digest: &str) -> Vec<BString> {
        let mut further = Vec::new();
        if let Some(Listing::InMainRun(arguments)) =
            self.dependencies.as_ref().map(|it| &it.listing)
        {
            further.extend_from_slice(arguments);
        }
        if let Some(DigestRoute::Argument(option)) = self.cache_digest.as_ref().map(|it| &it.route)
        {
            further.push(format!("{option}{digest}").into());
        }
        further
    }
}

/// What decides a compile's result, and is hidden from a compiler cache.
pub struct CacheDigest {
    pub unseen: Vec<BString>,
    /// Where the output of `-E` shows only one pass: the arguments with which the compiler prints
    /// rules with the files of the others.
    pub listing: Option<Vec<BString>>,
    pub route: DigestRoute,
}

/// How the digest reaches the cache.
pub enum DigestRoute {
    /// In a further argument of the main run, after this text.
    Argument(&'static str),
    /// After the preprocessed source, which is in a file or on standard output.
    Output {
        file: Option<Path>,
        marker: LineMarker,
    },
}

/// A cache's direct mode would answer without asking for the preprocessed source again. This is what
/// the source is said to have read, so that the cache gives that mode up.
#[derive(Clone, Copy)]
pub enum LineMarker {
    /// It has the time macro in it.
    OwnProgram,
    /// With this, a new ccache gives up caching too.
    MissingFile,
}

/// The kind of program that a plan runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    Clang,
    /// It has no list of jobs that we could run, and does not read `@file`.
    Nvcc,
}

/// What decides whether a command may be split into its jobs.
pub struct Workload {
    pub driver: Driver,
    pub compiles_hip_source: bool,
    pub inputs: Vec<Path>,
    /// The sources that have to be copied to files before the compiler runs.
    pub streams: Vec<Stream>,
    pub writes_to_stdout: bool,
    /// An option with which the driver does more than run its jobs.
    pub option_needing_driver: Option<BString>,
    /// The option that gives a number of jobs, and its value.
    pub jobs_flag: Option<(&'static str, BString)>,
    /// Whether the compiler is given that flag, and runs its jobs at once by itself.
    pub compiler_takes_jobs_flag: bool,
    /// Whether an option turns coloured diagnostics off.
    #[cfg_attr(windows, allow(dead_code))]
    pub refuses_colour: bool,
}
