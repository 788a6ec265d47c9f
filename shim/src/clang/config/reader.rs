//! The words of a config file, by clang's rules and within limits.
//!
//! It is like a response file, but has comment lines and `<CFGDIR>`, its `@file` is relative to the
//! file itself, and an included file must exist.

use std::sync::Arc;

use bstr::{BString, ByteSlice};

use super::search::{ConfigFile, ConfigSearch};
use crate::base::quoting::Dialect;
use crate::base::{Diagnostic, Path, Result, text};
use crate::cmdline::arg::Word;
use crate::machine::Machine;
use crate::machine::origin::Source;

const MAX_MEBIBYTES: usize = 4;
const MAX_BYTES: usize = MAX_MEBIBYTES << 20;
const MAX_READS: usize = 256;
const OWN_DIR: &str = "<CFGDIR>";

/// Reads the config files of one command, which share the limits.
pub(super) struct Reader<'a> {
    machine: &'a dyn Machine,
    search: &'a ConfigSearch<'a>,
    bytes: usize,
    /// Every file that has been read, in order.
    pub read_files: Vec<ConfigFile>,
    open_files: Vec<Path>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(search: &'a ConfigSearch<'a>) -> Self {
        Self {
            machine: search.machine,
            search,
            bytes: 0,
            read_files: Vec::new(),
            open_files: Vec::new(),
        }
    }

    pub(super) fn read(&mut self, file: &ConfigFile) -> Result<Vec<Word>> {
        self.open_files.clear();
        let mut words = Vec::new();
        self.expand(file, &mut words)?;
        Ok(words)
    }

    fn expand(&mut self, file: &ConfigFile, words: &mut Vec<Word>) -> Result<()> {
        let content = self.content(file)?;
        let dir = file.path.parent();
        let source = Source::ConfigFile {
            path: Arc::new(file.path.clone()),
            is_default: file.is_default,
        };
        self.open_files.push(file.path.clone());
        for word in split(&content) {
            let mut word = with_own_dir(self.machine, &word, &dir);
            if let Some(path) = self.included_by(&word, &dir)? {
                self.expand(
                    &ConfigFile {
                        path,
                        ..file.clone()
                    },
                    words,
                )?;
                continue;
            }
            let clang = &self.search.clang.capabilities;
            if clang.has_link_only_config_options && word.starts_with(b"$") {
                word.remove(0);
            }
            words.push(Word::new(word, source.clone()));
        }
        self.open_files.pop();
        Ok(())
    }

    fn included_by(&self, word: &[u8], dir: &Path) -> Result<Option<Path>> {
        let beside = |name: &[u8]| Ok(Some(self.machine.path(name).within(dir)));
        if let Some(name) = word.strip_prefix(b"@") {
            return beside(name);
        }
        let Some(name) = word.strip_prefix(b"--config=") else {
            return Ok(None);
        };
        if self.search.has_dir(name) {
            return beside(name);
        }
        match self.search.named_file(name).into_iter().next() {
            Some(file) => Ok(Some(file.path)),
            None => Err(self.refuse(&self.machine.path(name), "there is no such file")),
        }
    }

    fn content(&mut self, file: &ConfigFile) -> Result<Vec<u8>> {
        let path = &file.path;
        if !self.machine.is_file(path) {
            let cause = if self.machine.exists(path) {
                "it is not a regular file"
            } else {
                "there is no such file"
            };
            return Err(self.refuse(path, cause));
        }
        if self
            .open_files
            .iter()
            .any(|it| self.machine.same_file(it, path))
        {
            return Err(self.refuse(path, "it includes itself"));
        }
        if self.read_files.len() >= MAX_READS {
            let cause = format!("config files are included more than {MAX_READS} times");
            return Err(self.refuse(path, &cause));
        }
        self.read_files.push(file.clone());

        let read = self
            .machine
            .read_stream(path, MAX_BYTES.saturating_sub(self.bytes) + 1);
        let bytes = read.map_err(|error| self.refuse(path, &error.to_string()))?;
        self.bytes += bytes.len();
        if self.bytes > MAX_BYTES {
            let cause = format!("config files exceed {MAX_MEBIBYTES} MiB in all");
            return Err(self.refuse(path, &cause));
        }
        match text::decode(&bytes) {
            Some(content) => Ok(content.into_owned()),
            None => Err(self.refuse(path, "it is not valid UTF-16")),
        }
    }

    fn refuse(&self, path: &Path, cause: &str) -> Diagnostic {
        let includer = self.open_files.last();
        Diagnostic::cannot("read clang's config file", path, cause)
            .notes(includer.map(|file| format!("it is included by '{file}'")))
    }
}

/// Quotes end with their line. A comment is a whole line, and cannot be continued.
fn split(content: &[u8]) -> Vec<BString> {
    let mut words = Vec::new();
    let mut line = Vec::new();
    for part in content.lines() {
        if line.trim_ascii().is_empty() && part.trim_ascii_start().starts_with(b"#") {
            continue;
        }
        line.extend_from_slice(part);
        let backslashes = part.iter().rev().take_while(|&&byte| byte == b'\\').count();
        if backslashes % 2 == 1 {
            line.pop();
        } else {
            words.extend(Dialect::Gnu.split(&line));
            line.clear();
        }
    }
    words.extend(Dialect::Gnu.split(&line));
    words
}

/// What follows `<CFGDIR>` is appended as a path, so it gets a separator if it has none.
fn with_own_dir(machine: &dyn Machine, word: &[u8], dir: &Path) -> BString {
    let mut parts = word.split_str(OWN_DIR);
    let mut whole = BString::from(parts.next().unwrap_or_default());
    for part in parts {
        whole.extend_from_slice(dir.text());
        if part
            .first()
            .is_some_and(|&it| !machine.os().is_separator(it))
        {
            whole.push(b'/');
        }
        whole.extend_from_slice(part);
    }
    whole
}
