//! Guesses how long headers take to parse, from their text alone.

use std::collections::HashSet;

use bstr::BString;

use crate::base::Path;
use crate::clang::directives::HeaderName;
use crate::clang::includes::IncludeWalk;
use crate::fast::jobs::search::HeaderSearch;
use crate::machine::Machine;

/// The assumed cost of a system header, in bytes of project header. System headers are not read: one
/// such as `<hip/hip_runtime.h>` brings in a whole library, and one such as `<vector>` much less.
pub(super) const LIBRARY_HEADER: usize = 4 << 20;
const STANDARD_HEADER: usize = 200 << 10;

/// Counts each header once.
pub(super) struct ParseCost<'a> {
    machine: &'a dyn Machine,
    search: &'a HeaderSearch,
    walk: IncludeWalk,
    system_headers: HashSet<BString>,
}

impl<'a> ParseCost<'a> {
    pub(super) fn new(machine: &'a dyn Machine, search: &'a HeaderSearch) -> Self {
        Self {
            machine,
            search,
            walk: IncludeWalk::default(),
            system_headers: HashSet::new(),
        }
    }

    /// The cost that a header and its includes add to the headers already counted.
    pub(super) fn add(&mut self, header: HeaderName, includer: &[u8]) -> usize {
        let (machine, mut of_system, mut of_own) = (self.machine, 0, 0);
        let mut follow = |header: HeaderName, includer: &Path| {
            let own = self.search.find_own(machine, header, includer.text());
            if own.is_none() && self.system_headers.insert(header.name.into()) {
                let is_library = header.name.contains(&b'/') && !header.name.starts_with(b"sys/");
                of_system += if is_library {
                    LIBRARY_HEADER
                } else {
                    STANDARD_HEADER
                };
            }
            own.map(|file| machine.path(file))
        };
        let first =
            follow(header, &machine.path(includer)).filter(|it| self.walk.is_new(machine, it));
        self.walk
            .run(machine, Vec::from_iter(first), follow, |file| {
                of_own += file.bytes.len()
            });
        of_system + of_own
    }
}
