//! Tells whether a precompiled header still matches the files on disk.
//!
//! Clang does not revalidate system headers, and never notices a new header that would now be found
//! first. So we record every file that was read, and every name that was or might be looked up.

use std::collections::{BTreeSet, HashSet};

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::cache::key::Key;
use crate::clang::make_rule;

/// The target of the make rule that clang writes while it precompiles.
pub const RULE_TARGET: &str = "header";

/// What a precompiled header was made from.
#[derive(Serialize, Deserialize)]
pub struct Ingredients {
    files: Vec<BString>,
    /// As an `#include` would spell them.
    names: BTreeSet<BString>,
}

impl Ingredients {
    pub fn from_rule(machine: &dyn Machine, rule: &[u8], search_folders: &[Path]) -> Option<Self> {
        let files = make_rule::Rule::parse(rule, RULE_TARGET.as_bytes())?.files;
        let mut names = BTreeSet::new();
        for file in &files {
            let in_folders = search_folders.iter().filter_map(|it| name_within(it, file));
            names.extend(in_folders);
            let content = machine.read_start(&machine.path(file), usize::MAX)?;
            names.extend(mentioned_headers(&content));
        }
        (!files.is_empty()).then_some(Self { files, names })
    }

    pub fn sources(&self) -> Vec<BString> {
        self.files.clone()
    }

    pub fn state(&self, machine: &dyn Machine, search_folders: &[Path]) -> Key {
        let mut state = Key::default();
        // A quoted include is looked for beside the file that has it, so those folders count too.
        let folder_of = |file: &BString| machine.path(file).parent().to_word();
        let folders: BTreeSet<BString> = self.files.iter().map(folder_of).collect();
        for file in self.files.iter().chain(&folders) {
            state.add_file(&machine.path(file));
        }

        let mut seen = HashSet::new();
        for folder in search_folders.iter().filter(|it| seen.insert(it.text())) {
            for file in self.headers_in(machine, folder) {
                state.add_file(&file);
            }
        }
        state
    }

    /// The files in a search folder that have one of the names.
    fn headers_in(&self, machine: &dyn Machine, folder: &Path) -> Vec<Path> {
        // One listing saves looking for each of some hundred names.
        let entries: HashSet<BString> = machine.list(folder).into_iter().collect();
        let may_exist = |name: &&BString| {
            let first = name.split_str("/").next().unwrap_or_default();
            first.starts_with(b".") || entries.contains(first.as_bstr())
        };
        self.names
            .iter()
            .filter(may_exist)
            .map(|name| folder.join(name))
            .filter(|file| machine.is_file(file))
            .collect()
    }
}

fn name_within(folder: &Path, file: &[u8]) -> Option<BString> {
    let rest = file.strip_prefix(folder.text().as_bytes())?;
    rest.strip_prefix(b"/").map(BString::from)
}

/// The names after each `include`, `include_next` and `__has_include`, active or not.
fn mentioned_headers(source: &[u8]) -> impl Iterator<Item = BString> {
    const KEYWORD: &str = "include";
    let starts = source.find_iter(KEYWORD);
    starts.filter_map(|start| header_name(&source[start + KEYWORD.len()..]))
}

fn header_name(after_keyword: &[u8]) -> Option<BString> {
    let rest = after_keyword
        .strip_prefix(b"_next")
        .unwrap_or(after_keyword);
    let operand = &rest[rest.find_not_byteset(" \t(")?..];
    let [b'<' | b'"', quoted @ ..] = operand else {
        return None;
    };
    let name = &quoted[..quoted.find_byteset(">\"\n")?];
    (!name.is_empty()).then(|| name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_header_name() {
        let source =
            b"#include <a>\n# include_next \"b/c.h\"\n#if __has_include( <d> )\n// included\n";
        assert_eq!(
            mentioned_headers(source).collect::<Vec<_>>(),
            ["a", "b/c.h", "d"]
        );
    }
}
