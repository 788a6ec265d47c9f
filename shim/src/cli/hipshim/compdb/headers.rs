//! Commands for the headers of HIP sources.
//!
//! For a file with no entry, clang's tools borrow a neighbour's command and drop its `-x hip` and
//! `-std`. So each header needs an entry of its own.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};

use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::origin::Source;
use crate::base::path::Path;
use crate::base::text;
use crate::clang::opt;
use crate::clang::table::ClangTable;
use crate::cmdline::arg::{Arg, Meaning, Word};
use crate::cmdline::parse::parse;
use crate::cmdline::query::Query;
use crate::cmdline::table::Name;

const READ_LIMIT: usize = 16 << 20;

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
const AS_A_HEADER: [&str; 6] = [
    "-Wno-pragma-once-outside-header",
    "-Wno-unused-function",
    "-Wno-unused-const-variable",
    "-fsyntax-only",
    "-x",
    "hip",
];

/// Clang's command for HIP sources, less what belongs to those sources.
pub struct Template {
    compiler: BString,
    args: Vec<Arg>,
}

/// Follows `#include` lines by their text. That needs no compiler and no generated file, and finds
/// the headers of every `#if` branch.
#[derive(Default)]
pub struct Scanner {
    /// Resolved paths. Each file is read once, for the first command that reaches it.
    seen: HashSet<BString>,
}

/// What an `#include` line names.
struct Include<'a> {
    name: &'a [u8],
    is_quoted: bool,
}

impl Template {
    pub fn of(compiler: &Path, arguments: &[BString]) -> Result<Self> {
        let word = |text: &BString| Word::new(text.clone(), Source::CommandLine);
        let mut args = parse(&ClangTable, arguments.iter().map(word).collect())?;
        args.retain(|arg| !matches!(arg.meaning, Meaning::Input | Meaning::EndOfOptions));
        args.retain(|arg| !arg.is_any(OF_THE_SOURCE));
        let compiler = compiler.to_word();
        Ok(Self { compiler, args })
    }

    pub fn command_for(&self, header: &Path) -> Vec<BString> {
        let mut command = vec![self.compiler.clone()];
        command.extend(self.args.iter().flat_map(Arg::texts));
        command.extend(AS_A_HEADER.map(BString::from));
        command.push(header.to_word());
        command
    }

    /// System folders are not searched: their headers are not the project's.
    fn find(&self, machine: &dyn Machine, include: &Include, includer: &Path) -> Option<Path> {
        let named_by = |name: Name| self.args.all(name).map(|arg| machine.path(arg.value()));
        let mut folders = Vec::new();
        if include.is_quoted {
            folders.push(includer.parent());
            folders.extend(named_by(opt::iquote));
        }
        folders.extend(named_by(opt::I));

        let name = machine.path(include.name);
        let mut files = folders.iter().map(|folder| name.within(folder));
        files.find(|file| machine.is_file(file))
    }
}

impl Scanner {
    /// The headers that `source` reaches and no earlier source did, with links resolved. Those
    /// that ROCm's include folder `installed` supplies are left out.
    pub fn new_headers(
        &mut self,
        machine: &dyn Machine,
        template: &Template,
        source: Path,
        installed: &Path,
    ) -> Vec<Path> {
        let mut headers = Vec::new();
        let mut unread = vec![source];
        while let Some(includer) = unread.pop() {
            let bytes = machine.read_start(&includer, READ_LIMIT);
            let bytes = bytes.unwrap_or_default();
            let content = text::decode(&bytes).unwrap_or_default();
            for include in content.lines().filter_map(Include::on_line) {
                let Some(file) = template.find(machine, &include, &includer) else {
                    continue;
                };
                if machine.same_file(&file, &installed.join(include.name)) {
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

impl<'a> Include<'a> {
    fn on_line(line: &'a [u8]) -> Option<Self> {
        let directive = line.trim_ascii_start().strip_prefix(b"#")?;
        let operand = directive.trim_ascii_start().strip_prefix(b"include")?;
        let (rest, end) = match operand.trim_ascii_start() {
            [b'"', rest @ ..] => (rest, "\""),
            [b'<', rest @ ..] => (rest, ">"),
            _ => return None,
        };
        let (name, _) = rest.split_once_str(end)?;
        let is_quoted = end == "\"";
        Some(Self { name, is_quoted })
    }
}
