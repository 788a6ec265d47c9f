//! Works out the digest for a compiler cache.
//!
//! The digest covers the compiler's jobs word for word, the text of each pass that the cache does not see,
//! and the contents of every file that either names. So even an option that we do not know affects it.
#![allow(clippy::disallowed_methods)]

mod assembler;
mod checkout;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::time::SystemTime;

use bstr::{BString, ByteSlice};
use indexmap::IndexSet;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::base::quoting::Dialect;
use crate::base::{Diagnostic, Path, Result};
use crate::machine::Machine;
use crate::plan::{CacheDigest, LineMarker};
use crate::process::streams::print;
use checkout::Checkout;

/// This text also puts `__TIME__` into our executable, which the appended line marker may name.
const EXPLANATION: &str = "a file that has __TIME__ in it, or is missing, makes a cache ask again";

/// How much of a program is hashed: enough to hold its build id. Its date would differ between machines.
const PROGRAM_START: u64 = 1 << 20;

/// Prefixes of the job arguments that are known not to matter. Clang derives the CUID from the paths,
/// and nvcc prints its search paths.
const IMMATERIAL: [&str; 3] = ["-cuid=", "PATH=", "LD_LIBRARY_PATH="];

/// A digest under construction.
pub(super) struct Digest<'a> {
    machine: &'a dyn Machine,
    keeps_debug_dir: bool,
    /// The directory of the compiler's temporary files, whose names are random.
    scratch: Path,
    checkout: Checkout,
    hasher: Xxh3,
    files: HashSet<BString>,
    /// Where the assembler looks for a file, besides the current directory.
    include_dirs: Vec<Path>,
}

impl<'a> Digest<'a> {
    pub(super) fn new(machine: &'a dyn Machine, wanted: &CacheDigest, scratch: &Path) -> Self {
        let mut digest = Self {
            machine,
            keeps_debug_dir: wanted.keeps_debug_dir,
            scratch: scratch.clone(),
            checkout: Checkout::new(machine, &wanted.base_dirs),
            hasher: Xxh3::new(),
            files: HashSet::new(),
            include_dirs: Vec::new(),
        };
        wanted
            .programs
            .iter()
            .for_each(|it| digest.add_file(it, PROGRAM_START));
        wanted.settings.iter().for_each(|it| digest.add(it));
        wanted.list_jobs.iter().for_each(|it| digest.add_word(it));
        if let Some(why) = wanted.blind_spot {
            digest.give_up(why);
        }
        digest
    }

    /// Makes the digest unique, so that the cache misses.
    pub(super) fn give_up(&mut self, why: &str) {
        log::warn!("{why}, so a compiler cache is made to miss");
        self.add(format!("{:?} {}", SystemTime::now(), std::process::id()).as_bytes());
    }

    /// Each line is a command, which nvcc starts with `#$`.
    pub(super) fn add_jobs(&mut self, listing: &[u8]) {
        for line in listing.lines() {
            let command = line.strip_prefix(b"#$").unwrap_or(line);
            let words = Vec::from_iter(Dialect::Gnu.split(command));
            if words.first().is_some_and(|it| !is_immaterial(it)) {
                self.add_job(&words);
            }
        }
    }

    fn add_job(&mut self, words: &[BString]) {
        if let Some(program) = self.machine.find_program(&words[0]) {
            self.add_file(&program, PROGRAM_START);
        }
        let starting = |start: &str| words.iter().find(|word| word.starts_with_str(start));
        let has_unmapped_debug_info =
            starting("-debug-info-kind=").is_some() && starting("-fdebug-prefix-map=").is_none();
        if self.keeps_debug_dir && has_unmapped_debug_info {
            self.add(starting("-fdebug-compilation-dir=").map_or(&[], |it| it));
        }
        for (word, next) in words.iter().zip(&words[1..]) {
            let dir = word
                .strip_prefix(b"-I")
                .map(|it| if it.is_empty() { next } else { it });
            self.include_dirs
                .extend(dir.map(|it| self.machine.path(it)));
        }
        words.iter().for_each(|word| self.add_word(word));
    }

    /// A file's name may stand anywhere in a list, after `=`, or after a short option such as `-T`.
    fn add_word(&mut self, word: &BString) {
        if is_immaterial(word) {
            return;
        }
        for item in word.split_str(",") {
            if self.names_scratch(item) {
                continue;
            }
            self.add(&self.checkout.word(item));
            let after_signs = item.find_iter("=").map(|at| at + 1);
            let after_option = item.starts_with(b"-").then_some(2);
            let starts = after_signs.chain(after_option).chain([0]);
            for name in starts.filter_map(|start| item.get(start..)) {
                self.add_file(&self.machine.path(name), u64::MAX);
            }
        }
        // The value may also be one file name that contains a comma.
        let value = word
            .split_once_str("=")
            .map_or(word.as_slice(), |(_, value)| value);
        if !self.names_scratch(value) {
            self.add_file(&self.machine.path(value), u64::MAX);
        }
    }

    /// Such a name is random, and another run may still be writing the file.
    fn names_scratch(&self, text: &[u8]) -> bool {
        text.contains_str(self.scratch.text())
    }

    /// Adds the preprocessed text of the passes that the cache does not see. Clang prints it, and nvcc
    /// leaves a file for each pass.
    pub(super) fn add_unseen_passes(&mut self, printed: &[u8]) {
        self.add_pass(printed);
        for name in self.machine.sorted_list(&self.scratch) {
            if name.ends_with(b".ii") {
                match fs::read(self.scratch.join(name).to_native()) {
                    Ok(text) => self.add_pass(&text),
                    Err(_) => self.give_up("a pass's text cannot be read"),
                }
            }
        }
    }

    /// The headers' own bytes count too, since debug information has their columns and checksums.
    fn add_pass(&mut self, text: &[u8]) {
        let names = files_read(text);
        let hasher = &mut self.hasher;
        self.checkout
            .text(text, &names, |piece| hasher.update(piece));
        for name in names {
            self.add_file(&self.machine.path(name.replace(r"\\", r"\")), u64::MAX);
        }
        self.add_assemblers_files(text);
    }

    fn add_assemblers_files(&mut self, text: &[u8]) {
        let Some(names) = assembler::files_read(text) else {
            return self.give_up("inline assembly reads a file that cannot be told");
        };
        for name in names {
            let file = self.machine.path(name);
            let mut places = Vec::from_iter(self.include_dirs.iter().map(|dir| file.within(dir)));
            places.push(file);
            if !places.iter().any(|place| self.machine.is_file(place)) {
                self.give_up("inline assembly reads a file that cannot be found");
            }
            places.iter().for_each(|it| self.add_file(it, u64::MAX));
        }
    }

    pub(super) fn finish(self) -> String {
        format!("{:032x}", self.hasher.digest128())
    }

    /// Appends the digest to the preprocessed source, which is in `output` or else has been `printed`.
    pub(super) fn append(
        mut self,
        printed: &[u8],
        output: Option<&Path>,
        marker: LineMarker,
    ) -> Result<()> {
        let cannot_write = |file, error| Diagnostic::cannot("write", file, error);
        let written =
            output.map(|file| fs::read(file.to_native()).map_err(|it| cannot_write(file, it)));
        self.add_assemblers_files(written.transpose()?.as_deref().unwrap_or(printed));

        let named = match (marker, self.machine.own_path()) {
            (LineMarker::OwnProgram, Some(program)) => program.with_slashes(),
            _ => "/hipshim/no-such-file".into(),
        };
        let comment = format!(
            "\"\n/* hipshim's plan is {}; {EXPLANATION} */\n",
            self.finish()
        );
        let text = [b"\n# 1 \"", named.as_slice(), comment.as_bytes()].concat();
        let Some(file) = output else {
            return print(text);
        };
        let opened = File::options().append(true).open(file.to_native());
        let written = opened.and_then(|mut output| output.write_all(&text));
        written.map_err(|error| cannot_write(file, error))
    }

    /// Does nothing unless `file` is a regular file, since most arguments name none.
    fn add_file(&mut self, file: &Path, limit: u64) {
        if !self.files.insert(file.to_word()) || !self.machine.is_file(file) {
            return;
        }
        let mut content = Vec::new();
        let opened = File::open(file.to_native());
        let _ = opened.and_then(|it| it.take(limit).read_to_end(&mut content));
        let size = fs::metadata(file.to_native()).map_or(0, |metadata| metadata.len());
        self.add(&size.to_le_bytes());
        self.add(&content);
    }

    fn add(&mut self, bytes: &[u8]) {
        self.hasher.update(&xxh3_128(bytes).to_le_bytes());
    }
}

fn is_immaterial(word: &BString) -> bool {
    IMMATERIAL.iter().any(|start| word.starts_with_str(start))
}

/// The names in the line markers, each once, and as they are quoted there.
fn files_read(text: &[u8]) -> IndexSet<&[u8]> {
    let markers = text
        .find_iter("\n# ")
        .filter_map(|at| text[at + 1..].lines().next());
    let names = markers.filter_map(|line| line.split_once_str("\"")?.1.rsplit_once_str("\""));
    names.map(|(name, _)| name).collect()
}
