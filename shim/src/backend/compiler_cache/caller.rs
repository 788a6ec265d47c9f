//! Finds the compiler cache that has started this process. Neither cache says so reliably, so the
//! ancestors are read from `/proc`.

use std::borrow::Cow;

use bstr::{BString, ByteSlice};

use crate::base::{Path, text};
use crate::clang::language::Language;
use crate::machine::Machine;

/// Wrapper scripts may stand between the cache and us.
const MAX_GENERATIONS: usize = 4;

const READ_LIMIT: usize = 32 << 20;

/// A running process.
pub(super) struct Process<'a> {
    machine: &'a dyn Machine,
    directory: Path,
}

impl<'a> Process<'a> {
    fn with_id(machine: &'a dyn Machine, id: &[u8]) -> Self {
        let directory = machine.path("/proc").join(id);
        Self { machine, directory }
    }

    /// Whether this system shows its processes.
    pub(super) fn are_visible(machine: &'a dyn Machine) -> bool {
        Self::with_id(machine, b"self").parent().is_some()
    }

    pub(super) fn calling_sccache(machine: &'a dyn Machine) -> Option<Self> {
        Self::ancestors(machine).find(|it| it.is_named("sccache"))
    }

    /// ccache's executable may have any name. It would be the nearest ancestor without `CCACHE_DISABLE=1`,
    /// which ccache sets for its children, so only that ancestor's executable is read.
    pub(super) fn calling_ccache(machine: &'a dyn Machine) -> Option<Self> {
        let is_turned_off = |it: &Self| it.read("environ").contains_str("CCACHE_DISABLE=1");
        let by_name = Self::ancestors(machine).find(|it| it.is_named("ccache"));
        by_name.or_else(|| {
            let ancestor = Self::ancestors(machine).find(|it| !is_turned_off(it))?;
            let is_ccache = ancestor.read("exe").contains_str("CCACHE_CONFIGPATH");
            is_ccache.then_some(ancestor)
        })
    }

    fn ancestors(machine: &'a dyn Machine) -> impl Iterator<Item = Self> {
        let parent = Self::with_id(machine, b"self").parent();
        std::iter::successors(parent, Self::parent).take(MAX_GENERATIONS)
    }

    pub(super) fn program(&self) -> Option<Path> {
        self.machine.resolve(&self.directory.join("exe"))
    }

    /// The process's command line, including the program's name.
    pub(super) fn words(&self) -> Vec<BString> {
        self.read("cmdline")
            .split_str("\0")
            .map(BString::from)
            .collect()
    }

    /// A cache may be called by a compiler's name, and its file may have been replaced since.
    fn is_named(&self, name: &str) -> bool {
        self.read("comm").starts_with_str(name)
            || self
                .program()
                .is_some_and(|it| it.name().starts_with_str(name))
    }

    fn shares_our_directory(&self) -> bool {
        self.machine
            .same_file(&self.directory.join("cwd"), &self.machine.path("."))
    }

    fn parent(&self) -> Option<Self> {
        let status = self.read("stat");
        // The process's name is in parentheses, and may hold anything. Its state follows.
        let (_, fields) = status.rsplit_once_str(") ")?;
        Some(Self::with_id(self.machine, fields.split_str(" ").nth(1)?))
    }

    fn read(&self, name: &str) -> Vec<u8> {
        let content = self
            .machine
            .read_start(&self.directory.join(name), READ_LIMIT);
        content.unwrap_or_default()
    }
}

/// The words without the `-x` that sccache adds. It takes `k.cpp` for C++ and `k.cu` for CUDA, where
/// hipcc means HIP.
pub(crate) fn without_sccaches_language<'a>(
    machine: &dyn Machine,
    typed: &'a [BString],
) -> Cow<'a, [BString]> {
    let names_language =
        |pair: &[BString]| pair[0] == "-x" && (pair[1] == "c++" || pair[1] == "cuda");
    let is_added = |at: &usize| {
        Process::calling_sccache(machine).is_some()
            && !has_client_named(machine, &typed[at + 1], typed)
    };
    match typed.windows(2).position(names_language).filter(is_added) {
        Some(at) => [&typed[..at], &typed[at + 2..]].concat().into(),
        None => typed.into(),
    }
}

/// Whether the user passed `-x language`. sccache's server starts us, so the user's own command
/// line is that of an sccache client, which waits in the same directory.
fn has_client_named(machine: &dyn Machine, language: &BString, words: &[BString]) -> bool {
    let is_source = |word: &&BString| {
        matches!(
            Language::of_file(word),
            Language::Cxx | Language::Cuda | Language::Hip
        )
    };
    let Some(source) = words
        .iter()
        .filter(|it| !it.starts_with(b"-"))
        .rfind(is_source)
    else {
        return true;
    };
    let mut ids = machine.list(&machine.path("/proc"));
    ids.retain(|id| text::parse::<u32>(id).is_some());
    let processes = ids.iter().map(|id| Process::with_id(machine, id));
    let mut clients = processes.filter(|it| it.is_named("sccache") && it.shares_our_directory());
    let joined = text::joined("-x", language);
    clients.any(|client| {
        let words = client.words();
        let is_apart = words
            .windows(2)
            .any(|pair| pair[0] == "-x" && pair[1] == *language);
        words.contains(source) && (is_apart || words.contains(&joined))
    })
}
