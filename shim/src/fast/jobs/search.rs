//! The directories in which a pass looks for headers.

use bstr::{BString, ByteSlice};

use crate::base::Path;
use crate::clang::directives::HeaderName;
use crate::clang::job::Job;
use crate::machine::Machine;
use crate::run::fallback::Fallback;

const SYSTEM_OPTIONS: &[&str] = &[
    "-isystem",
    "-idirafter",
    "-cxx-isystem",
    "-c-isystem",
    "-internal-isystem",
    "-internal-externc-isystem",
];

/// `for_quoted` and `own` are in search order. `system` may not be.
pub(super) struct HeaderSearch {
    for_quoted: Vec<Path>,
    own: Vec<Path>,
    system: Vec<Path>,
}

impl HeaderSearch {
    pub(super) fn of(machine: &dyn Machine, job: &Job) -> Result<Self, Fallback> {
        let named_by = |option: &'static str| job.values(option).map(|dir| machine.path(dir));
        let system: Vec<Path> = SYSTEM_OPTIONS.iter().flat_map(|it| named_by(it)).collect();
        let mut own = Vec::new();
        for pair in job.words.windows(2) {
            match pair[0].strip_prefix(b"-I") {
                Some(b"") => own.push(machine.path(&pair[1])),
                joined => own.extend(joined.map(|dir| machine.path(dir))),
            }
        }
        // Clang ignores -I for a system directory.
        own.retain(|dir| !system.iter().any(|it| machine.same_file(it, dir)));
        let search = Self {
            for_quoted: named_by("-iquote").collect(),
            own,
            system,
        };

        let is_untracked = |dir: &Path| dir.text().starts_with(b"=") || machine.is_file(dir);
        if search.dirs().any(is_untracked) {
            return Err(Fallback::UntrackedSearchDir);
        }
        Ok(search)
    }

    pub(super) fn dirs(&self) -> impl Iterator<Item = &Path> {
        self.for_quoted.iter().chain(&self.own).chain(&self.system)
    }

    pub(super) fn system(&self) -> &[Path] {
        &self.system
    }

    pub(super) fn is_in_system_dir(&self, file: &[u8]) -> bool {
        let holds = |dir: &Path| {
            file.strip_prefix(dir.text().as_bytes())
                .is_some_and(|rest| rest.starts_with(b"/"))
        };
        self.system.iter().any(holds)
    }

    /// The project's own header that `includer` names, spelled as clang would spell it.
    pub(super) fn find_own(
        &self,
        machine: &dyn Machine,
        header: HeaderName,
        includer: &[u8],
    ) -> Option<BString> {
        let mut candidates = Vec::new();
        if header.is_quoted {
            candidates.push(beside(includer, header.name));
            candidates.extend(
                self.for_quoted
                    .iter()
                    .map(|dir| within(dir.text(), header.name)),
            );
        }
        candidates.extend(self.own.iter().map(|dir| within(dir.text(), header.name)));
        candidates
            .into_iter()
            .find(|file| machine.is_file(&machine.path(file)))
    }
}

/// Where clang first looks for a name in quotes.
pub(super) fn beside(includer: &[u8], name: &[u8]) -> BString {
    let dir = includer
        .rsplit_once_str("/")
        .map_or(&b"."[..], |(dir, _)| dir);
    within(dir, name)
}

fn within(dir: &[u8], name: &[u8]) -> BString {
    if name.starts_with(b"/") {
        return name.into();
    }
    [dir, b"/", name].concat().into()
}
