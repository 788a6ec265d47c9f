//! Reads a link line as the linker will, to learn every file that it may take. The compilers look
//! for device code only in the files that are named to them.

mod script;
mod search;

use std::collections::HashSet;
use std::ops::Range;

use bstr::{BString, ByteSlice};

use crate::base::quoting::Dialect;
use crate::base::{Path, text};
use crate::cmdline::Arg;
use crate::cmdline::response_file::Expander;
use crate::machine::Machine;
use crate::machine::origin::Source;
use script::ScriptItem;
use search::LibrarySearch;

/// The note of an error about kernels that a link would leave out.
pub(super) const ACCEPT_GAPS: &str =
    "if they are never launched there, set HIPSHIM_MISMATCH=ignore";

const SCRIPT_LIMIT: usize = 64 << 20;
const MAX_SCRIPT_DEPTH: usize = 16;

/// Options whose value may look like an object or archive, but is not an input of the link.
const WITH_OTHER_FILE: &str = "o output h soname Map R just-symbols exclude-libs f auxiliary F filter \
                               in-implib out-implib";

/// A word that the linker gets.
pub(super) struct LinkerWord {
    /// The place of its argument in the command.
    pub index: usize,
    pub text: BString,
    /// Whether it is one of the compiler's own inputs.
    pub is_input: bool,
}

/// One reference to a file on the link line.
pub(super) struct Mention {
    pub file: Path,
    /// The words that lead to it.
    pub words: Range<usize>,
    pub route: Route,
}

#[derive(Clone, PartialEq)]
pub(super) enum Route {
    /// It is one of the compiler's inputs.
    Input,
    /// It is named by `-l`, or in an option for the linker.
    Linker,
    /// This script names it.
    Script(Path),
    /// The host's link takes a shared library of the same name instead.
    BehindSharedLibrary,
}

pub(super) struct LinkLine {
    /// The linker's words, with its own response files expanded.
    pub words: Vec<LinkerWord>,
    pub mentions: Vec<Mention>,
}

/// What the options so far say about the next file.
#[derive(Clone, Copy, Default)]
struct State {
    is_static: bool,
    /// `-b binary`.
    is_data: bool,
}

struct Reader<'a> {
    search: LibrarySearch<'a>,
    state: State,
    pushed: Vec<State>,
    /// The words that are being read.
    words: Range<usize>,
    scripts_read: HashSet<BString>,
    mentions: Vec<Mention>,
}

/// A compiler's command, as far as it decides what the linker reads.
pub(super) struct LinkCommand<'a> {
    pub args: &'a [Arg],
    /// The places of the inputs that go to the linker as they are.
    pub inputs: HashSet<usize>,
    /// The words that any other argument gives the linker.
    pub for_linker: fn(&Arg) -> Vec<BString>,
    /// The directories of the compiler's own `-L` options, which are searched first.
    pub directories: Vec<Path>,
    pub system_root: Path,
    pub is_static: bool,
}

impl LinkCommand<'_> {
    fn words(&self) -> Vec<LinkerWord> {
        let mut words = Vec::new();
        for (index, arg) in self.args.iter().enumerate() {
            let is_input = self.inputs.contains(&index);
            let texts = match is_input {
                true => arg.texts(),
                false => (self.for_linker)(arg),
            };
            words.extend(texts.into_iter().map(|text| LinkerWord {
                index,
                text,
                is_input,
            }));
        }
        words
    }
}

impl LinkLine {
    pub(super) fn read(machine: &dyn Machine, command: LinkCommand) -> Self {
        let words = with_response_files_read(machine, command.words());
        let named = (0..words.len()).filter_map(|at| value(&words[at..], "L", "library-path"));
        let mut directories = command.directories;
        directories.extend(named.map(|(directory, _)| machine.path(directory)));
        directories.extend(search::default_directories(machine, &command.system_root));
        let mut reader = Reader {
            search: LibrarySearch {
                machine,
                directories,
            },
            state: State {
                is_static: command.is_static,
                is_data: false,
            },
            pushed: Vec::new(),
            words: 0..0,
            scripts_read: HashSet::new(),
            mentions: Vec::new(),
        };
        while reader.words.end < words.len() {
            reader.read_next(&words);
        }
        Self {
            mentions: reader.mentions,
            words,
        }
    }
}

impl Reader<'_> {
    fn read_next(&mut self, all: &[LinkerWord]) {
        let machine = self.search.machine;
        let start = self.words.end;
        let rest = &all[start..];
        self.words = start..start + 1;
        let option = rest[0].text.trim_start_with(|it| it == '-');
        if rest[0].is_input {
            self.take(machine.path(&rest[0].text), Route::Input, 0);
        } else if option.len() == rest[0].text.len() {
            self.take(machine.path(option), Route::Linker, 0);
        } else if let Some((name, length)) = value(rest, "l", "library") {
            self.words.end = start + length;
            self.take_library(name, Route::Linker, 0);
        } else if let Some((name, length)) = value(rest, "T", "script") {
            self.words.end = start + length;
            self.take_named(name, &machine.path("."), Route::Linker, 0);
        } else if let Some((format, length)) =
            value(rest, "b", "format").filter(|_| !option.starts_with(b"build"))
        {
            self.words.end = start + length;
            self.state.is_data = format == b"binary";
        } else if WITH_OTHER_FILE.split(' ').any(|it| it.as_bytes() == option) {
            self.words.end += 1;
        } else {
            self.change_state(option);
        }
    }

    fn change_state(&mut self, option: &[u8]) {
        match option {
            b"Bstatic" | b"static" | b"dn" | b"non_shared" => self.state.is_static = true,
            b"Bdynamic" | b"dy" | b"call_shared" => self.state.is_static = false,
            b"push-state" => self.pushed.push(self.state),
            b"pop-state" => self.state = self.pushed.pop().unwrap_or(self.state),
            _ => {}
        }
    }

    fn take_library(&mut self, name: &[u8], route: Route, depth: usize) {
        let Some(library) = self.search.library(name, self.state.is_static) else {
            return;
        };
        if let Some(archive) = library.passed_over.filter(|_| depth == 0) {
            self.mention(archive, Route::BehindSharedLibrary);
        }
        self.take(library.file, route, depth);
    }

    /// Takes the file `name`, looking in `beside`, then the current directory, then the library directories.
    fn take_named(&mut self, name: &[u8], beside: &Path, route: Route, depth: usize) {
        let machine = self.search.machine;
        let near = [machine.path(name).within(beside), machine.path(name)];
        let found = near.into_iter().find(|file| machine.is_file(file));
        if let Some(file) = found.or_else(|| Some(self.search.find(name)?.1)) {
            self.take(file, route, depth);
        }
    }

    fn take(&mut self, file: Path, route: Route, depth: usize) {
        if self.state.is_data {
            return;
        }
        let Some(text) = script_in(self.search.machine, &file) else {
            return self.mention(file, route);
        };
        if depth == MAX_SCRIPT_DEPTH || !self.scripts_read.insert(file.to_word()) {
            return;
        }
        for entry in script::entries(&text) {
            let route = Route::Script(file.clone());
            match entry {
                ScriptItem::SearchDirectory(name) => {
                    self.search.directories.push(self.search.machine.path(name))
                }
                ScriptItem::Input(name) => match name.strip_prefix(b"-l") {
                    Some(library) => self.take_library(library, route, depth + 1),
                    None => self.take_named(&name, &file.parent(), route, depth + 1),
                },
            }
        }
    }

    fn mention(&mut self, file: Path, route: Route) {
        let words = self.words.clone();
        self.mentions.push(Mention { file, words, route });
    }
}

/// The value of `-xVALUE`, `-x VALUE`, `--long=VALUE` or `--long VALUE`, and how many words that is.
fn value<'a>(words: &'a [LinkerWord], short: &str, long: &str) -> Option<(&'a [u8], usize)> {
    let word = words.first().filter(|it| !it.is_input)?;
    let joined = match word.text.strip_prefix(b"--") {
        Some(option) if option == long.as_bytes() => &[],
        Some(option) => option.strip_prefix(long.as_bytes())?.strip_prefix(b"=")?,
        None => word
            .text
            .strip_prefix(b"-")?
            .strip_prefix(short.as_bytes())?,
    };
    match joined {
        [] => Some((&words.get(1)?.text, 2)),
        _ => Some((joined, 1)),
    }
}

fn with_response_files_read(machine: &dyn Machine, words: Vec<LinkerWord>) -> Vec<LinkerWord> {
    let mut expander = Expander::new(machine, Dialect::Gnu);
    let mut all = Vec::with_capacity(words.len());
    for word in words {
        // Reading a pipe would drain it, so leave it to the linker. So too a file that cannot be expanded.
        let is_file = word
            .text
            .strip_prefix(b"@")
            .is_some_and(|it| machine.is_file(&machine.path(it)));
        let inner = is_file
            .then(|| expander.expand(std::slice::from_ref(&word.text), &Source::CommandLine));
        match inner {
            Some(Ok(inner)) => all.extend(inner.into_iter().map(|it| LinkerWord {
                text: it.text,
                ..word
            })),
            _ => all.push(word),
        }
    }
    all
}

/// The linker takes any file of no known format for a script.
fn script_in(machine: &dyn Machine, file: &Path) -> Option<Vec<u8>> {
    let start = machine.read_start(file, 64)?;
    if start.contains(&0) || start.starts_with(b"!<") {
        return None;
    }
    let bytes = machine.read_start(file, SCRIPT_LIMIT)?;
    Some(text::decode(&bytes)?.into_owned())
}
