//! The command that will run, with the reason for everything in it. It is plain data, of no vendor.

#[cfg(unix)]
pub(crate) mod step;

use bstr::BString;
use serde::Serialize;

use crate::base::stream::Stream;
use crate::base::{Diagnostic, Path, Result};
use crate::clang::summary::Phase;
use crate::cmdline::edit::Edited;
use crate::gpu::target::Target;
use crate::machine::{Machine, Origin};

/// Stands, in the words of a plan, for a temporary directory that is made when the plan is run.
pub(crate) const SCRATCH: &str = "<scratch>";

/// ccache passes the word after this one on as it is.
pub(crate) const CCACHE_SKIP: &str = "--ccache-skip";

/// A command, its edits and its warnings.
pub(crate) struct Plan {
    pub launcher: Option<Path>,
    pub compiler: Path,
    pub arguments: Edited,
    pub steps: Steps,
    /// Variables that the compiler gets in addition to ours.
    pub environment: Vec<(&'static str, BString)>,
    pub warnings: Vec<Diagnostic>,
    /// Present when the command generates device code.
    pub targets: Option<Targets>,
    pub workload: Workload,
}

/// The GPUs that a command builds for.
#[derive(Clone, Serialize)]
pub(crate) struct Targets {
    pub ids: Vec<String>,
    pub origin: Origin,
}

impl Plan {
    /// The launcher, if any, and the compiler.
    pub(crate) fn programs(&self) -> Vec<BString> {
        let programs = self.launcher.iter().chain([&self.compiler]);
        programs.map(Path::to_word).collect()
    }

    pub(crate) fn command(&self) -> Vec<BString> {
        let further = self.steps.further_arguments("<digest>");
        [self.programs(), self.main_arguments(), further].concat()
    }

    /// ccache drops some `-Xarch_` options, and keeps no command that has several kinds. So as the
    /// launcher, it is told to leave them all alone.
    pub(crate) fn main_arguments(&self) -> Vec<BString> {
        let Some(DigestRoute::Argument {
            is_for_ccache: true,
            ..
        }) = self.steps.digest_route()
        else {
            return self.arguments.compact();
        };
        let mut shielded = Vec::new();
        let mut follows_scope = false;
        for word in self.arguments.expanded() {
            let is_scope = word.starts_with(b"-Xarch_");
            shielded.extend((is_scope || follows_scope).then(|| CCACHE_SKIP.into()));
            shielded.push(word);
            follows_scope = is_scope;
        }
        shielded
    }

    /// The runs before the main one. They bypass the launcher, since a cache would get no digest for them.
    pub(crate) fn earlier_commands(&self) -> Vec<Vec<BString>> {
        let command =
            |arguments: &Vec<BString>| [&[self.compiler.to_word()], &arguments[..]].concat();
        self.steps.earlier_runs.iter().map(command).collect()
    }
}

/// What has to be done before and after the compiler's main run. An ordinary compile has none of it.
#[derive(Default)]
pub(crate) struct Steps {
    pub scratch_files: Vec<ScratchFile>,
    /// The arguments of the runs of the compiler that have to succeed first.
    pub earlier_runs: Vec<Vec<BString>>,
    /// An output that is removed before the main run, which would add to it.
    pub stale_output: Option<Path>,
    /// One of the main run's arguments. If the run fails, it is repeated without this one.
    pub optional_argument: Option<BString>,
    pub cmake_linker: Option<CmakeLinker>,
    pub dependencies: Option<Dependencies>,
    pub cache_digest: Option<CacheDigest>,
    pub kernel_warning: Option<KernelWarning>,
    pub link_audit: Option<LinkAudit>,
    pub compile_audit: Option<CompileAudit>,
}

/// A check that the compiler has not silently changed the code. It searches the files that each run keeps in [`SCRATCH`].
pub(crate) struct CompileAudit {
    /// The arguments that make the main run keep its intermediate files. Empty if earlier runs are
    /// audited instead.
    pub keeping: Vec<BString>,
    /// The outputs to remove if the audit fails.
    pub outputs: Vec<Path>,
    /// Examines the directory of kept files. The backend supplies this, since only it knows their formats.
    pub examine: Box<Examine>,
}

type Examine = dyn Fn(&dyn Machine, &Path) -> Audited + Send + Sync;

/// What the kept files of one run have shown.
pub(crate) struct Audited {
    pub files: Vec<Path>,
    pub warning: Option<Diagnostic>,
    pub verdict: Result<()>,
}

/// A link command to add to the main run's messages, which CMake parses to choose its linker.
pub(crate) struct CmakeLinker {
    pub command: Vec<BString>,
    /// Makes the line to add to `messages`. `program` is `command` as one quoted word.
    pub line: fn(messages: &[u8], program: &[u8]) -> Option<Vec<u8>>,
}

/// A failure that is due if the output turns out to lack a kernel on a GPU of these targets.
pub(crate) struct LinkAudit {
    pub output: Path,
    pub targets: Vec<Target>,
    pub failure: Diagnostic,
}

/// A warning that is only due if one of the outputs turns out to have a kernel for the target.
pub(crate) struct KernelWarning {
    pub outputs: Vec<Path>,
    pub target: String,
    pub warning: Diagnostic,
}

/// A file that is made in [`SCRATCH`].
#[derive(Clone)]
pub(crate) struct ScratchFile {
    pub name: String,
    pub content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    Text(BString),
    /// The same content as the file at this absolute path.
    SameAs(Path),
}

impl ScratchFile {
    pub(crate) fn word(&self) -> BString {
        format!("{SCRATCH}/{}", self.name).into()
    }
}

/// The dependency files that a command asks for, when the compiler would leave out the device
/// passes' headers, or list our wrapper headers.
pub(crate) struct Dependencies {
    /// `None` without device passes.
    pub listing: Option<Listing>,
    /// Where the rules are written. `None` for standard output.
    pub outputs: Vec<Option<Path>>,
    pub has_host_pass: bool,
    /// `-MP`.
    pub has_empty_rules: bool,
}

/// How the device passes come to print their rules.
#[derive(Clone)]
pub(crate) enum Listing {
    /// The main run gets these further arguments.
    InMainRun(Vec<BString>),
    /// The compiler runs once more, with these arguments and no launcher.
    OwnRun(Vec<BString>),
}

impl Steps {
    pub(crate) fn digest_route(&self) -> Option<&DigestRoute> {
        Some(&self.cache_digest.as_ref()?.route)
    }

    /// What the main run gets after the user's arguments and the edits.
    pub(crate) fn further_arguments(&self, digest: &str) -> Vec<BString> {
        let mut further = Vec::new();
        if let Some(Listing::InMainRun(arguments)) = self
            .dependencies
            .as_ref()
            .and_then(|it| it.listing.as_ref())
        {
            further.extend_from_slice(arguments);
        }
        if let Some(DigestRoute::Argument { option, .. }) = self.digest_route() {
            further.push(format!("{option}{digest}").into());
        }
        further.extend(self.compile_audit.iter().flat_map(|it| it.keeping.clone()));
        further
    }
}

/// How to compute a digest of everything that decides a compile's result, for a compiler cache.
pub(crate) struct CacheDigest {
    /// The arguments with which the compiler prints the commands of its jobs, and runs none.
    pub list_jobs: Vec<BString>,
    /// The arguments of runs that preprocess the passes whose text the cache does not see or does
    /// not search. Each run writes to standard output or into [`SCRATCH`].
    pub preprocess_unseen: Vec<Vec<BString>>,
    /// Programs and settings that affect the result, but might not appear in any job's command.
    pub programs: Vec<Path>,
    pub settings: Vec<BString>,
    /// The cache treats a path under these directories as the same in every checkout.
    pub base_dirs: Vec<Path>,
    /// Whether the cache is meant to keep apart the objects whose debug information names other directories.
    pub keeps_debug_dir: bool,
    /// Why the digest would not cover all that is read.
    pub blind_spot: Option<&'static str>,
    pub route: DigestRoute,
}

/// How the digest reaches the cache.
pub(crate) enum DigestRoute {
    /// As the value of `option`, in an argument that is added to the main run.
    Argument {
        option: &'static str,
        is_for_ccache: bool,
    },
    /// Appended to the preprocessed source, which is in a file or on standard output.
    Output {
        file: Option<Path>,
        marker: LineMarker,
    },
}

/// The file that we name in a line marker, to make a cache give up its direct mode. In that mode
/// the cache would answer without preprocessing again, and so never see a new digest.
#[derive(Clone, Copy)]
pub(crate) enum LineMarker {
    /// Our own executable. It contains the text `__TIME__`, which turns direct mode off.
    OwnProgram,
    /// A file that does not exist. A recent ccache then stops caching altogether.
    MissingFile,
}

/// What the program that a plan runs can do.
pub(crate) struct Driver {
    pub name: &'static str,
    /// Whether it prints a list of jobs that we could run.
    pub lists_jobs: bool,
    /// If it does not read `@file`, a long command goes into an options file.
    pub reads_response_files: bool,
    /// Whether it removes its temporary files after a signal.
    pub cleans_up: bool,
    /// With this and a number, it runs that many jobs at once. Zero is one for each core.
    #[cfg_attr(windows, allow(dead_code))]
    pub jobs_option: &'static str,
}

/// What decides whether a command may be split into its jobs.
pub(crate) struct Workload {
    pub driver: &'static Driver,
    pub phase: Phase,
    pub compiles_hip_source: bool,
    /// Whether it generates the GPUs' code from relocatable code, in a way that we can take over.
    pub links_device_code: bool,
    /// With this, the driver also lists the assembly that it writes for such a link.
    #[cfg_attr(windows, allow(dead_code))]
    pub assembly_option: Option<&'static str>,
    pub inputs: Vec<Path>,
    /// The value of `-o`.
    pub output: Option<Path>,
    /// The sources that have to be copied to files before the compiler runs.
    pub streams: Vec<Stream>,
    pub writes_to_stdout: bool,
    /// An option with which the driver does more than run its jobs.
    pub option_needing_driver: Option<BString>,
    /// The option that gives a number of jobs, and its value.
    pub jobs_flag: Option<(&'static str, BString)>,
    /// Whether the compiler is given that flag, and runs its jobs at once by itself.
    pub compiler_takes_jobs_flag: bool,
    /// The value of `--split-compile`, if it is for us to obey.
    pub split_flag: Option<BString>,
    #[cfg_attr(windows, allow(dead_code))]
    pub compiler_spaces_empty_rules: bool,
    pub compiler_precompiles_cxx20: bool,
    /// Whether an option turns coloured diagnostics off.
    #[cfg_attr(windows, allow(dead_code))]
    pub refuses_colour: bool,
    /// Whether an option turns coloured diagnostics on, even where the output is not a terminal.
    #[cfg_attr(windows, allow(dead_code))]
    pub forces_colour: bool,
}
