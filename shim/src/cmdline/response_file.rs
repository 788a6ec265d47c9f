//! Replaces each `@file` by its words, by clang's rules and within limits.

use std::rc::Rc;

use bstr::BString;

use super::arg::{Shorthand, Source, Word};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::{Kind, Machine};
use crate::base::path::Path;
use crate::base::quoting::Dialect;
use crate::base::text;

const MAX_BYTES: usize = 64 << 20;
const MAX_WORDS: usize = 1_000_000;
const MAX_READS: usize = 10_000;
const MAX_DEPTH: usize = 64;

/// Expands the parts of one command, which share the limits.
pub struct Expander<'a> {
    machine: &'a dyn Machine,
    dialect: Dialect,
    bytes: usize,
    words: usize,
    reads: usize,
    open_files: Vec<Rc<Path>>,
    /// Whether the current `@file` led to a pipe, which cannot be read twice.
    drained_pipe: bool,
}

/// The dialect that clang will use. Only words outside response files can choose it.
pub fn dialect_of<'a>(words: impl Iterator<Item = &'a BString>) -> Dialect {
    words.fold(Dialect::Gnu, |dialect, word| match word.as_slice() {
        b"--rsp-quoting=windows" => Dialect::Windows,
        b"--rsp-quoting=posix" => Dialect::Gnu,
        _ => dialect,
    })
}

impl<'a> Expander<'a> {
    pub fn new(machine: &'a dyn Machine, dialect: Dialect) -> Self {
        Self {
            machine,
            dialect,
            bytes: 0,
            words: 0,
            reads: 0,
            open_files: Vec::new(),
            drained_pipe: false,
        }
    }

    pub fn expand(&mut self, typed: &[BString], source: &Source) -> Result<Vec<Word>> {
        let mut words = Vec::with_capacity(typed.len());
        for text in typed {
            let start = words.len();
            self.drained_pipe = false;
            self.expand_word(text.clone(), source, &mut words)?;
            if text.starts_with(b"@") && !self.drained_pipe {
                let shorthand = Rc::new(Shorthand {
                    text: text.clone(),
                    length: words.len() - start,
                });
                for word in &mut words[start..] {
                    word.shorthand = Some(Rc::clone(&shorthand));
                }
            }
        }
        Ok(words)
    }

    fn expand_word(&mut self, text: BString, source: &Source, words: &mut Vec<Word>) -> Result<()> {
        // Like clang, keep `@name` as a word when there is no such file. A nested name is relative
        // to the current folder.
        let path = text
            .strip_prefix(b"@")
            .filter(|name| !name.is_empty())
            .map(|name| self.machine.path(name));
        let Some((kind, path)) =
            path.and_then(|path| Some((self.machine.kind(&path)?, Rc::new(path))))
        else {
            words.push(Word {
                text,
                source: source.clone(),
                shorthand: None,
            });
            return Ok(());
        };
        self.drained_pipe |= kind == Kind::Special;
        let bytes = self.read(&path)?;
        let content =
            text::decode(&bytes).ok_or_else(|| self.refuse(&path, "it is not valid UTF-16"))?;
        let source = Source::ResponseFile(Rc::clone(&path));
        self.open_files.push(Rc::clone(&path));
        for inner in self.dialect.split(&content) {
            self.words += 1;
            if self.words > MAX_WORDS {
                return Err(self.refuse(
                    &path,
                    &format!("response files hold more than {MAX_WORDS} arguments"),
                ));
            }
            self.expand_word(inner, &source, words)?;
        }
        self.open_files.pop();
        Ok(())
    }

    fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.reads += 1;
        // A cycle is only looked for once it has hit the depth limit, which keeps the common case cheap.
        if self.open_files.len() >= MAX_DEPTH {
            let is_cycle = self
                .open_files
                .iter()
                .any(|open| self.machine.same_file(open, path));
            let too_deep = format!("response files nest more than {MAX_DEPTH} deep");
            return Err(self.refuse(
                path,
                if is_cycle {
                    "it includes itself"
                } else {
                    &too_deep
                },
            ));
        }
        if self.reads > MAX_READS {
            return Err(self.refuse(
                path,
                &format!("response files are included more than {MAX_READS} times"),
            ));
        }
        let read = self.machine.read_stream(path, MAX_BYTES - self.bytes + 1);
        let bytes = read.map_err(|error| self.refuse(path, &error.to_string()))?;
        self.bytes += bytes.len();
        if self.bytes > MAX_BYTES {
            return Err(self.refuse(
                path,
                &format!("response files exceed {} MiB in all", MAX_BYTES >> 20),
            ));
        }
        Ok(bytes)
    }

    fn refuse(&self, path: &Path, cause: &str) -> Diagnostic {
        let outermost = self.open_files.first().filter(|outer| ***outer != *path);
        Diagnostic::cannot("expand response file", path, cause)
            .notes(outermost.map(|outer| format!("reached from '{outer}'")))
    }
}
