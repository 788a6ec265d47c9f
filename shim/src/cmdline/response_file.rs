//! Replaces each `@file` by its words, by clang's rules and within limits.

use std::rc::Rc;
use std::sync::Arc;

use bstr::BString;

use super::arg::{Shorthand, Word};
use crate::base::quoting::Dialect;
use crate::base::{Diagnostic, Path, Result, text};
use crate::machine::origin::Source;
use crate::machine::{Machine, NodeKind};

const MAX_MEBIBYTES: usize = 64;
const MAX_BYTES: usize = MAX_MEBIBYTES << 20;
const MAX_WORDS: usize = 1_000_000;
const MAX_READS: usize = 10_000;
const MAX_DEPTH: usize = 64;

/// Expands the parts of one command, which share the limits.
pub(crate) struct Expander<'a> {
    machine: &'a dyn Machine,
    dialect: Dialect,
    bytes: usize,
    words: usize,
    reads: usize,
    open_files: Vec<Arc<Path>>,
    /// Whether the current `@file` led to a pipe, which cannot be read twice.
    drained_pipe: bool,
}

impl<'a> Expander<'a> {
    pub(crate) fn new(machine: &'a dyn Machine, dialect: Dialect) -> Self {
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

    pub(crate) fn expand(&mut self, typed: &[BString], source: &Source) -> Result<Vec<Word>> {
        let mut words = Vec::with_capacity(typed.len());
        for text in typed {
            let start = words.len();
            self.drained_pipe = false;
            self.expand_word(text.clone(), source, &mut words)?;
            if text.starts_with(b"@") && !self.drained_pipe {
                mark_as_shorthand(text, &mut words[start..]);
            }
        }
        Ok(words)
    }

    fn expand_word(&mut self, text: BString, source: &Source, words: &mut Vec<Word>) -> Result<()> {
        // Like clang, keep `@name` as a word when there is no such file.
        let Some((path, kind)) = self.file_named_by(&text) else {
            words.push(Word::new(text, source.clone()));
            return Ok(());
        };
        self.drained_pipe |= kind == NodeKind::Special;
        let source = Source::ResponseFile(Arc::clone(&path));
        self.within(&path, |expander, inner| {
            let mut inner = inner.into_iter();
            inner.try_for_each(|text| expander.expand_word(text, &source, words))
        })
    }

    /// Calls `then` with the file's words. Any file that `then` reads counts as nested in this one.
    pub(crate) fn within<T>(
        &mut self,
        path: &Arc<Path>,
        then: impl FnOnce(&mut Self, Vec<BString>) -> Result<T>,
    ) -> Result<T> {
        let bytes = self.read(path)?;
        let Some(content) = text::decode(&bytes) else {
            return Err(self.refuse(path, "it is not valid UTF-16"));
        };
        let allowed = MAX_WORDS - self.words;
        let words: Vec<BString> = self.dialect.split(&content).take(allowed + 1).collect();
        if words.len() > allowed {
            let cause = format!("response files hold more than {MAX_WORDS} arguments");
            return Err(self.refuse(path, &cause));
        }
        self.words += words.len();

        self.open_files.push(Arc::clone(path));
        let outcome = then(self, words);
        self.open_files.pop();
        outcome
    }

    /// Even inside a response file, `@name` is relative to the current directory.
    fn file_named_by(&self, word: &[u8]) -> Option<(Arc<Path>, NodeKind)> {
        let name = word.strip_prefix(b"@").filter(|name| !name.is_empty())?;
        let path = self.machine.path(name);
        let kind = self.machine.kind(&path)?;
        Some((Arc::new(path), kind))
    }

    fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        // Looking for a cycle only at the depth limit keeps the common case cheap.
        if self.open_files.len() >= MAX_DEPTH {
            return Err(self.too_deep(path));
        }
        self.reads += 1;
        if self.reads > MAX_READS {
            let cause = format!("response files are included more than {MAX_READS} times");
            return Err(self.refuse(path, &cause));
        }

        let read = self.machine.read_stream(path, MAX_BYTES - self.bytes + 1);
        let bytes = read.map_err(|error| self.refuse(path, &error.to_string()))?;
        self.bytes += bytes.len();
        if self.bytes > MAX_BYTES {
            let cause = format!("response files exceed {MAX_MEBIBYTES} MiB in all");
            return Err(self.refuse(path, &cause));
        }
        Ok(bytes)
    }

    fn too_deep(&self, path: &Path) -> Diagnostic {
        let is_this_file = |open: &Arc<Path>| self.machine.same_file(open, path);
        if self.open_files.iter().any(is_this_file) {
            return self.refuse(path, "it includes itself");
        }
        let cause = format!("response files nest more than {MAX_DEPTH} deep");
        self.refuse(path, &cause)
    }

    fn refuse(&self, path: &Path, cause: &str) -> Diagnostic {
        let error = Diagnostic::cannot("expand response file", path, cause);
        match self.open_files.first() {
            Some(outermost) if **outermost != *path => {
                error.note(format!("reached from '{outermost}'"))
            }
            _ => error,
        }
    }
}

fn mark_as_shorthand(text: &BString, words: &mut [Word]) {
    let shorthand = Rc::new(Shorthand {
        text: text.clone(),
        length: words.len(),
    });
    for word in words {
        word.shorthand = Some(Rc::clone(&shorthand));
    }
}
