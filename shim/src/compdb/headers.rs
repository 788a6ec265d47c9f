//! Commands for the headers of HIP sources.
//!
//! For a file with no entry, clang's tools borrow a neighbour's command and drop its `-x hip` and
//! `-std`. So each header needs an entry of its own.

use std::collections::HashSet;

use bstr::BString;

use crate::backend::toolchain::ClangCommand;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::origin::Source;
use crate::base::path::Path;
use crate::clang::includes::{Included, SearchPath, SourceFile};
use crate::clang::opt;
use crate::clang::table::ClangTable;
use crate::cmdline::arg::{Arg, Meaning, Word};
use crate::cmdline::parse::parse;
use crate::cmdline::table::Name;

/// These belong to one source, and would have a header's command overwrite that source's outputs.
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

/// HIP has no language name for headers, so clang warns of what is only wrong in a source.
const AS_A_HEADER: [&str; 5] = [
    "-Wno-pragma-once-outside-header",
    "-Wno-unused-function",
    "-Wno-unused-const-variable",
    "-fsyntax-only",
    "-x",
];

/// Clang's command for HIP sources, less what belongs to those sources.
pub struct Template {
    compiler: BString,
    args: Vec<Arg>,
    language: &'static str,
}

/// Finds the headers of sources.
#[derive(Default)]
pub struct Scanner {
    /// Resolved paths. Each file is read once, for the first command that reaches it.
    seen: HashSet<BString>,
}

impl Template {
    pub fn of(command: &ClangCommand) -> Result<Self> {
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

    pub fn command_for(&self, header: &Path) -> Vec<BString> {
        let mut command = vec![self.compiler.clone()];
        command.extend(self.args.iter().flat_map(Arg::texts));
        command.extend(AS_A_HEADER.map(BString::from));
        command.extend([self.language.into(), header.to_word()]);
        command
    }
}

impl Scanner {
    /// The headers that `sources` reach and no earlier source did, with links resolved. Those
    /// that ROCm's include directory `installed` supplies are left out.
    pub fn new_headers(
        &mut self,
        machine: &dyn Machine,
        template: &Template,
        sources: Vec<Path>,
        installed: &Path,
    ) -> Vec<Path> {
        let search_path = SearchPath::of(machine, &template.args);
        let mut headers = Vec::new();
        let mut unread = sources;
        while let Some(path) = unread.pop() {
            let includer = SourceFile::read(machine, path);
            for Included { name, file } in search_path.included_by(machine, &includer) {
                if machine.same_file(&file, &installed.join(name)) {
                    continue;
                }
                let resolved = machine.resolved_or_same(&file);
                if self.seen.insert(resolved.to_word()) {
                    headers.push(resolved);
                    unread.push(file);
                }
            }
        }
        headers
    }
}
