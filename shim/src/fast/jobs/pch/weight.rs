//! Guesses how long headers take to parse, from their text alone.

use std::collections::HashSet;

use bstr::BString;

use super::search::Search;
use crate::base::machine::Machine;
use crate::clang::directives::HeaderName;
use crate::clang::includes::SourceFile;

/// In bytes of a project's own header. System headers are not read: one such as
/// `<hip/hip_runtime.h>` brings a whole library, and one such as `<vector>` much less.
const LIBRARY_HEADER: usize = 4 << 20;
const STANDARD_HEADER: usize = 200 << 10;

/// Counts each header once.
pub struct ParseCost<'a> {
    machine: &'a dyn Machine,
    search: &'a Search,
    seen: HashSet<BString>,
}

impl<'a> ParseCost<'a> {
    pub fn new(machine: &'a dyn Machine, search: &'a Search) -> Self {
        Self {
            machine,
            search,
            seen: HashSet::new(),
        }
    }

    /// What a header, and all that it includes, add to those before it.
    pub fn add(&mut self, header: HeaderName, includer: &[u8]) -> usize {
        let mut unread = Vec::new();
        let mut weight = self.note(header, includer, &mut unread);
        while let Some(path) = unread.pop() {
            let file = SourceFile::read(self.machine, self.machine.path(&path));
            weight += file.bytes.len();
            for header in HeaderName::all_in(&file.bytes) {
                weight += self.note(header, &path, &mut unread);
            }
        }
        weight
    }

    /// Gives the weight of a new system header. A new one of the project's is left to be read.
    fn note(&mut self, header: HeaderName, includer: &[u8], unread: &mut Vec<BString>) -> usize {
        if !header.is_quoted && !self.seen.insert(header.name.into()) {
            return 0;
        }
        if let Some(file) = self.search.find_own(self.machine, header, includer) {
            let resolved = self.machine.resolved_or_same(&self.machine.path(&file));
            unread.extend(self.seen.insert(resolved.to_word()).then_some(file));
            return 0;
        }
        if header.is_quoted && !self.seen.insert(header.name.into()) {
            return 0;
        }
        let is_library = header.name.contains(&b'/') && !header.name.starts_with(b"sys/");
        if is_library {
            LIBRARY_HEADER
        } else {
            STANDARD_HEADER
        }
    }
}
