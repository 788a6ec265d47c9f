//! Tells whether headers that clang has read earlier still match the files on disk.
//!
//! Clang does not revalidate system headers, and never notices a new header that would now be found
//! first. So we record every file that was read, and every name that was or might be looked up.

use std::collections::{BTreeSet, HashSet};

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use super::search::{HeaderSearch, beside};
use crate::base::Path;
use crate::cache::key::Key;
use crate::clang::directives::{HeaderName, is_in_identifier};
use crate::machine::Machine;

/// Macros whose value changes if the text is read ahead of the compile, or from another main file.
const OF_THE_COMPILE: [&str; 5] = [
    "__BASE_FILE__",
    "__INCLUDE_LEVEL__",
    "__DATE__",
    "__TIME__",
    "__TIMESTAMP__",
];

/// What clang has read, and what it may have looked for.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Reading {
    /// The files as a dependency file lists them, including those that were only tested by `__has_include`.
    pub files: Vec<BString>,
    /// The header names that may have been looked up, as an `#include` would spell them.
    names: BTreeSet<BString>,
    /// Whether the result follows from the files and the names alone.
    pub is_predictable: bool,
    /// The first file that made the result unpredictable.
    pub culprit: Option<BString>,
}

impl Reading {
    /// `texts` is the input that clang read from no file, such as its options.
    pub(super) fn gather<'a>(
        machine: &dyn Machine,
        search: &HeaderSearch,
        texts: impl IntoIterator<Item = &'a BString>,
        files: Vec<BString>,
    ) -> Option<Self> {
        let mut inputs = Self {
            files: Vec::new(),
            names: BTreeSet::new(),
            is_predictable: true,
            culprit: None,
        };
        texts.into_iter().for_each(|it| inputs.scan(it));
        for file in &files {
            let in_dirs = search.dirs().filter_map(|it| name_within(it, file));
            inputs.names.extend(in_dirs);
            let was_predictable = inputs.is_predictable;
            inputs.scan(&machine.read_start(&machine.path(file), usize::MAX)?);
            if was_predictable && !inputs.is_predictable {
                inputs.culprit = Some(file.clone());
            }
        }
        inputs.files = files;
        (!inputs.files.is_empty()).then_some(inputs)
    }

    /// Notes the names after each `include`, `__has_include` and the like, active or not.
    pub(super) fn scan(&mut self, text: &[u8]) {
        self.is_predictable &= !OF_THE_COMPILE.iter().any(|it| text.contains_str(it));
        self.is_predictable &= !embeds_files(text);
        for start in text.find_iter("include").chain(text.find_iter("INCLUDE")) {
            let (before, word, after) = identifier_around(text, start);
            let operand = after.trim_start_with(|it| it == ' ' || it == '\t');
            let argument = operand.strip_prefix(b"(");
            if let Some(header) = HeaderName::at_start_of(argument.unwrap_or(operand)) {
                self.names.insert(header.name.into());
            } else if argument.is_some()
                && is_has_include(word)
                && !is_in_wrapper_definition(before)
            {
                self.is_predictable = false;
            }
        }
    }

    pub(super) fn state(&self, machine: &dyn Machine, search: &HeaderSearch) -> Key {
        self.state_without(machine, search, &[])
    }

    /// Like `state`, but ignores the contents of the `edited` files. Their locations still count.
    pub(super) fn state_without(
        &self,
        machine: &dyn Machine,
        search: &HeaderSearch,
        edited: &[BString],
    ) -> Key {
        let mut state = Key::default();
        for file in self.files.iter().filter(|it| !edited.contains(it)) {
            state.add_file(&machine.path(file));
        }
        // A name in quotes is also looked for beside the file that has it, or in the current directory.
        let mut dirs: BTreeSet<BString> =
            self.files.iter().map(|file| beside(file, b".")).collect();
        dirs.insert(".".into());
        dirs.extend(search.dirs().map(Path::to_word));
        for dir in dirs {
            for file in self.headers_in(machine, &machine.path(dir)) {
                state.add(file.text());
            }
        }
        state
    }

    /// The files in a directory that have one of the names.
    fn headers_in(&self, machine: &dyn Machine, dir: &Path) -> Vec<Path> {
        // One listing of the directory saves hundreds of look-ups.
        let entries: HashSet<BString> = machine.list(dir).into_iter().collect();
        let may_exist = |name: &&BString| {
            let first = name.split_str("/").next().unwrap_or_default();
            first.is_empty() || first.starts_with(b".") || entries.contains(first.as_bstr())
        };
        let files = self
            .names
            .iter()
            .filter(may_exist)
            .map(|name| machine.path(name).within(dir));
        files.filter(|file| machine.is_file(file)).collect()
    }
}

/// `#embed` and `__has_embed` have a search path of their own, which is not tracked.
fn embeds_files(text: &[u8]) -> bool {
    text.find_iter("embed")
        .any(|start| match identifier_around(text, start) {
            (_, b"__has_embed", _) => true,
            (before, b"embed", _) => before.trim_ascii_end().ends_with(b"#"),
            _ => false,
        })
}

fn name_within(dir: &Path, file: &[u8]) -> Option<BString> {
    let rest = file.strip_prefix(dir.text().as_bytes())?;
    rest.strip_prefix(b"/").map(BString::from)
}

/// The identifier at a position, with the text on each side of it.
fn identifier_around(text: &[u8], position: usize) -> (&[u8], &[u8], &[u8]) {
    let is_part = |byte: &&u8| is_in_identifier(**byte);
    let start = position - text[..position].iter().rev().take_while(is_part).count();
    let end = position + text[position..].iter().take_while(is_part).count();
    (&text[..start], &text[start..end], &text[end..])
}

/// `__has_include`, or one of the macros with which libraries wrap it.
fn is_has_include(identifier: &[u8]) -> bool {
    identifier.to_ascii_lowercase().contains_str("has_include")
}

/// Whether this `has_include` tests no file, being in a comment or in the definition of a wrapper such
/// as `#define MY_HAS_INCLUDE(x) __has_include(x)`.
fn is_in_wrapper_definition(before: &[u8]) -> bool {
    let line = before
        .rsplit_once_str("\n")
        .map_or(before, |(_, line)| line);
    let Some((_, definition)) = line.split_once_str("define ") else {
        return line.contains_str("//") || line.trim_ascii_start().starts_with(b"*");
    };
    let name = definition.trim_ascii_start();
    name.is_empty()
        || name
            .split_once_str("(")
            .is_some_and(|(name, _)| is_has_include(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scanned(text: &str) -> Reading {
        let mut inputs = Reading {
            files: Vec::new(),
            names: BTreeSet::new(),
            is_predictable: true,
            culprit: None,
        };
        inputs.scan(text.as_bytes());
        inputs
    }

    #[test]
    fn finds_every_header_name() {
        let text = "#include <a>\n# include_next \"b/c.h\"\n#if __has_include( <d> )\n// included\n\
                    #define MY_HAS_INCLUDE(x) __has_include(x)\n#if MY_HAS_INCLUDE(<e>)\n";
        let inputs = scanned(text);
        assert_eq!(Vec::from_iter(inputs.names), ["a", "b/c.h", "d", "e"]);
        assert!(inputs.is_predictable);
    }

    #[test]
    fn a_name_in_a_macro_cannot_be_followed() {
        for text in [
            "#if __has_include(NAME)",
            "#if MY_HAS_INCLUDE(NAME)",
            "#define HAS(x) __has_include(x)",
            "auto f = __BASE_FILE__;",
        ] {
            assert!(!scanned(text).is_predictable, "{text}");
        }
    }
}
