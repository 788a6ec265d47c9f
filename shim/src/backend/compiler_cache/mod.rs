//! Whether a compiler cache may keep a command's result.
//!
//! A cache in front of us sees neither our variables nor the compiler behind us. And in either place it
//! hashes the output of `-E`, which shows only one pass under nvcc and clang's new driver. So it is
//! given a digest of the rest.

pub mod caller;
mod ccache_settings;

use bstr::BString;

use super::plan::{DigestRoute, LineMarker};
use crate::base::origin::Source;
use crate::base::{Machine, Path, Probe, Result, vars};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::edit::Change;
use crate::cmdline::{Arg, Name, Place, Query};
use caller::Process;
use ccache_settings::Settings;

pub const WHY_DIGEST: &str =
    "the launcher may be a cache, so it gets a digest of what it cannot see";

/// The caches take these to show in the output of `-E`, and do not hash them.
const FOR_PREPROCESSOR: &[Name] = &[opt::D, opt::U, opt::Wp_COMMA, opt::Xpreprocessor];

/// How a cache has a part in a command.
#[derive(Clone, Copy)]
pub enum Cache {
    /// It has started us, to learn the preprocessed source.
    Caller(LineMarker),
    /// `HIP_CLANG_LAUNCHER`, which may be one.
    Launcher,
}

impl Cache {
    /// For a command that compiles something. Fails if a setting of the cache defeats the digest.
    pub fn find(
        machine: &dyn Machine,
        probe: &dyn Probe,
        phase: Phase,
        args: &[Arg],
        option: &str,
    ) -> Result<Option<Self>> {
        if args.has_any(&[opt::dM, opt::_HASH_HASH_HASH]) {
            return Ok(None);
        }
        match phase {
            Phase::Preprocess => Ok(line_marker(machine, probe, args).map(Self::Caller)),
            Phase::Compile => {
                if let Some(settings) = calling_ccache(machine, probe) {
                    settings.check(args.iter().any(lists_dependencies))?;
                }
                if let Some(ccache) = launching_ccache(machine) {
                    Settings::of_program(probe, &ccache).check_launcher(option)?;
                }
                Ok(machine.settings().launcher.as_ref().map(|_| Self::Launcher))
            }
            _ => Ok(None),
        }
    }

    /// ccache's direct mode does not notice a new header that `__has_include` asks after.
    pub fn variable(self) -> Option<(&'static str, BString)> {
        matches!(self, Self::Launcher).then(|| (vars::CCACHE_NODIRECT, "1".into()))
    }

    /// `option` is one that the compiler ignores, and that takes the digest at its end.
    pub fn route(
        self,
        machine: &dyn Machine,
        output: Option<&[u8]>,
        option: &'static str,
    ) -> DigestRoute {
        match self {
            Self::Launcher => DigestRoute::Argument(option),
            Self::Caller(marker) => DigestRoute::Output {
                file: output.filter(|it| *it != b"-").map(|it| machine.path(it)),
                marker,
            },
        }
    }
}

/// The words of a command that a cache does not hash. It hashes the others in a way that lets two
/// checkouts agree.
pub fn unseen_words<'a>(
    args: impl Iterator<Item = &'a Arg>,
    changes: impl Iterator<Item = &'a Change>,
    shows_every_pass: bool,
) -> Vec<BString> {
    let is_unseen = |arg: &&Arg| {
        !matches!(arg.source(), Source::CommandLine | Source::ResponseFile(_))
            || (arg.is_any(FOR_PREPROCESSOR) && !shows_every_pass)
    };
    let additions = changes
        .map(|it| &it.edit)
        .filter(|it| !matches!(it.place, Place::Instead(_)));
    let mut words: Vec<BString> = args.filter(is_unseen).flat_map(Arg::texts).collect();
    words.extend(additions.flat_map(|edit| edit.words.clone()));
    words
}

fn line_marker(machine: &dyn Machine, probe: &dyn Probe, args: &[Arg]) -> Option<LineMarker> {
    match calling_ccache(machine, probe) {
        // Output without line markers is for some other reader.
        Some(settings) => (!args.has(opt::P)).then(|| settings.line_marker(machine)),
        None => Process::ancestor_named(machine, "sccache").map(|_| LineMarker::MissingFile),
    }
}

/// ccache turns itself off for its compiler, but so do users.
fn calling_ccache(machine: &dyn Machine, probe: &dyn Probe) -> Option<Settings> {
    if !machine.settings().disables_ccache {
        return None;
    }
    let ccache = Process::ancestor_named(machine, "ccache");
    let may_be_caller = ccache.is_some() || !Process::are_visible(machine);
    may_be_caller.then(|| Settings::of_caller(machine, probe, ccache.as_ref()))
}

fn launching_ccache(machine: &dyn Machine) -> Option<Path> {
    let launcher = &machine.settings().launcher.as_ref()?.path;
    let is_ccache =
        launcher.name() == machine.os().program("ccache") || launcher.name() == "ccache";
    is_ccache.then(|| machine.find_program(launcher.text()))?
}

fn lists_dependencies(arg: &Arg) -> bool {
    arg.is_any(&[opt::MD, opt::MMD]) || (arg.is(opt::Wp_COMMA) && arg.value().starts_with(b"-M"))
}
