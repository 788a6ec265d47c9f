//! Follows `#include` lines by their text. That needs no compiler and no generated file, and finds
//! the headers of every `#if` branch. System directories are not searched.

use std::collections::{HashSet, VecDeque};

use bstr::BString;

use super::directives::HeaderName;
use super::opt;
use crate::base::{Path, text};
use crate::cmdline::{Arg, Query};
use crate::machine::Machine;

const READ_LIMIT: usize = 16 << 20;

/// The directories that a command names for its own headers.
pub(crate) struct SearchPath {
    for_quoted: Vec<Path>,
    for_all: Vec<Path>,
}

/// A source or header, as far as it is read.
pub(crate) struct SourceFile {
    pub path: Path,
    pub bytes: Vec<u8>,
}

impl SourceFile {
    /// A file that cannot be read counts as empty.
    pub(crate) fn read(machine: &dyn Machine, path: Path) -> Self {
        let bytes = machine.read_start(&path, READ_LIMIT).unwrap_or_default();
        Self { path, bytes }
    }
}

impl SearchPath {
    pub(crate) fn of(machine: &dyn Machine, args: &[Arg]) -> Self {
        Self {
            for_quoted: args.paths(machine, opt::iquote).collect(),
            for_all: args.paths(machine, opt::I).collect(),
        }
    }

    pub(crate) fn find(
        &self,
        machine: &dyn Machine,
        header: HeaderName,
        includer: &Path,
    ) -> Option<Path> {
        let own_dir = includer.parent();
        let first = std::iter::once(&own_dir).chain(&self.for_quoted);
        let dirs = first.filter(|_| header.is_quoted).chain(&self.for_all);
        let relative = machine.path(header.name);
        dirs.map(|dir| relative.within(dir))
            .find(|file| machine.is_file(file))
    }
}

/// Reads files and the headers that they reach, each header once.
#[derive(Default)]
pub(crate) struct IncludeWalk {
    /// Resolved paths.
    seen: HashSet<BString>,
}

impl IncludeWalk {
    /// Whether this is the first time that a header is come upon, under any of its names.
    pub(crate) fn is_new(&mut self, machine: &dyn Machine, header: &Path) -> bool {
        self.seen.insert(machine.resolved_or_same(header).to_word())
    }

    /// `follow` resolves an `#include`, given the including file. It returns `None` to skip the header.
    pub(crate) fn run(
        &mut self,
        machine: &dyn Machine,
        sources: Vec<Path>,
        mut follow: impl FnMut(HeaderName, &Path) -> Option<Path>,
        mut visit: impl FnMut(&SourceFile),
    ) {
        let mut unread = VecDeque::from(sources);
        while let Some(path) = unread.pop_front() {
            let file = SourceFile::read(machine, path);
            visit(&file);
            let content = text::decode(&file.bytes).unwrap_or_default();
            let headers = HeaderName::all_in(&content).filter_map(|it| follow(it, &file.path));
            unread.extend(headers.filter(|it| self.is_new(machine, it)));
        }
    }
}
