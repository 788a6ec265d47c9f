//! Follows `#include` lines by their text. That needs no compiler and no generated file, and finds
//! the headers of every `#if` branch. System directories are not searched.

use super::directives::HeaderName;
use super::opt;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::text;
use crate::cmdline::arg::Arg;
use crate::cmdline::query::Query;
use crate::cmdline::table::Name;

const READ_LIMIT: usize = 16 << 20;

/// The directories that a command names for its own headers.
pub struct SearchPath {
    for_quoted: Vec<Path>,
    for_all: Vec<Path>,
}

/// A header that a file includes.
pub struct Included {
    /// As the `#include` line has it.
    pub name: Vec<u8>,
    pub file: Path,
}

/// A source or header, as far as it is read.
pub struct SourceFile {
    pub path: Path,
    pub bytes: Vec<u8>,
}

impl SourceFile {
    /// One that cannot be read is empty.
    pub fn read(machine: &dyn Machine, path: Path) -> Self {
        let bytes = machine.read_start(&path, READ_LIMIT).unwrap_or_default();
        Self { path, bytes }
    }
}

impl SearchPath {
    pub fn of(machine: &dyn Machine, args: &[Arg]) -> Self {
        let named_by = |name: Name| {
            args.all(name)
                .map(|arg| machine.path(arg.value()))
                .collect()
        };
        Self {
            for_quoted: named_by(opt::iquote),
            for_all: named_by(opt::I),
        }
    }

    pub fn included_by(&self, machine: &dyn Machine, includer: &SourceFile) -> Vec<Included> {
        let content = text::decode(&includer.bytes).unwrap_or_default();
        let own_dir = includer.path.parent();
        let find = |HeaderName { name, is_quoted }| {
            let first = std::iter::once(&own_dir)
                .chain(&self.for_quoted)
                .filter(|_| is_quoted);
            let relative = machine.path(name);
            let mut files = first.chain(&self.for_all).map(|dir| relative.within(dir));
            let file = files.find(|file| machine.is_file(file))?;
            Some(Included {
                name: name.to_vec(),
                file,
            })
        };
        HeaderName::all_in(&content).filter_map(find).collect()
    }
}
