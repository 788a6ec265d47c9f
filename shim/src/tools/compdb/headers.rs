//! Commands for the headers of HIP sources.
//!
//! For a file with no entry, clang's tools borrow a neighbour's command and drop its `-x hip` and
//! `-std`. So each header needs an entry of its own.

use bstr::BString;

use crate::base::{Path, Result};
use crate::clang::directives::HeaderName;
use crate::clang::includes::{IncludeWalk, SearchPath};
use crate::clang::opt;
use crate::clang::table::ClangTable;
use crate::cmdline::arg::{Meaning, Word};
use crate::cmdline::parse::parse;
use crate::cmdline::{Arg, Name};
use crate::machine::Machine;
use crate::machine::origin::Source;
use crate::tools::toolchain::ClangCommand;

/// Options that belong to one source. With them, a header's command would overwrite that source's outputs.
const OF_THE_SOURCE: &[Name] = &[
    opt::c,
    opt::o,
    opt::x,
    opt::MD,
    opt::MMD,
    opt::MF,
    opt::MJ,
    opt::MP,
    opt::MQ,
    opt::MT,
];

/// Clang has no `-x` language for HIP headers, so it parses a header as a source. These options
/// silence the warnings that only suit a source.
const AS_A_HEADER: [&str; 5] = [
    "-Wno-pragma-once-outside-header",
    "-Wno-unused-function",
    "-Wno-unused-const-variable",
    "-fsyntax-only",
    "-x",
];

/// Clang's command for HIP sources, less what belongs to those sources.
pub(super) struct Template {
    compiler: BString,
    args: Vec<Arg>,
    language: &'static str,
}

impl Template {
    pub(super) fn of(command: &ClangCommand) -> Result<Self> {
        let word = |text: &BString| Word::new(text.clone(), Source::CommandLine);
        let mut args = parse(&ClangTable, command.arguments.iter().map(word).collect())?;
        args.retain(|arg| !matches!(arg.meaning, Meaning::Input | Meaning::EndOfOptions));
        args.retain(|arg| !arg.is_any(OF_THE_SOURCE));
        Ok(Self {
            compiler: command.program.to_word(),
            args,
            language: command.gpu_language,
        })
    }

    pub(super) fn command_for(&self, header: &Path) -> Vec<BString> {
        let mut command = vec![self.compiler.clone()];
        command.extend(self.args.iter().flat_map(Arg::texts));
        command.extend(AS_A_HEADER.map(BString::from));
        command.extend([self.language.into(), header.to_word()]);
        command
    }

    /// The headers that `sources` include and `walk` has not visited yet, with symlinks resolved.
    /// Headers from ROCm's include directory `installed` are left out.
    pub(super) fn new_headers(
        &self,
        machine: &dyn Machine,
        walk: &mut IncludeWalk,
        sources: &[Path],
        installed: &Path,
    ) -> Vec<Path> {
        let search_path = SearchPath::of(machine, &self.args);
        let follow = |header: HeaderName, includer: &Path| {
            let file = search_path.find(machine, header, includer);
            file.filter(|file| !machine.same_file(file, &installed.join(header.name)))
        };
        let mut files = Vec::new();
        walk.run(machine, sources.to_vec(), follow, |file| {
            files.push(file.path.clone())
        });
        files.retain(|file| !sources.contains(file));
        files
            .iter()
            .map(|file| machine.resolved_or_same(file))
            .collect()
    }
}
