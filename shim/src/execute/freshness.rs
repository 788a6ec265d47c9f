//! Tells whether a precompiled header still matches the files on disk.
//!
//! Clang does not revalidate system headers, and never notices a new header that would now be found
//! first. So we record every file that was read, and every name that was or might be looked up.
#![allow(clippy::disallowed_methods)]

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::hash::Hash;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bstr::{BString, ByteSlice};
use xxhash_rust::xxh3::Xxh3;

use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::clang::make_rule;

pub const RULE_TARGET: &str = "header";

/// What a precompiled header was made from.
pub struct Ingredients {
    pub files: Vec<BString>,
    pub names: Vec<BString>,
}

/// A digest of the state of some files.
#[derive(Default)]
pub struct State {
    hasher: Xxh3,
    last_change: Duration,
}

impl State {
    /// The change time cannot be set back, so it catches edits that keep the size and the date.
    pub fn add_file(&mut self, file: &Path) {
        let metadata = fs::metadata(file.to_native()).ok();
        let changed = metadata
            .as_ref()
            .map(|it| Duration::new(it.ctime().max(0) as u64, it.ctime_nsec() as u32));
        let stamp = metadata.map(|it| (it.ino(), it.len(), it.mtime(), it.mtime_nsec()));
        self.add((file.text(), stamp, changed));
        self.last_change = self.last_change.max(changed.unwrap_or_default());
    }

    pub fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    pub fn digest(&self) -> String {
        format!("{:032x}", self.hasher.digest128())
    }

    pub fn predates(&self, moment: SystemTime) -> bool {
        // File times come from a clock that can lag by a tick.
        UNIX_EPOCH + self.last_change + Duration::from_millis(10) < moment
    }
}

impl Ingredients {
    /// From the make rule that clang wrote while it precompiled.
    pub fn from_rule(machine: &dyn Machine, rule: &[u8], search_folders: &[Path]) -> Option<Self> {
        let (_, files) = make_rule::parse(rule, RULE_TARGET.as_bytes())?;
        let mut names = BTreeSet::new();
        for file in &files {
            let in_folder = |folder: &Path| {
                file.strip_prefix(folder.text().as_bytes())?
                    .strip_prefix(b"/")
                    .map(BString::from)
            };
            names.extend(search_folders.iter().filter_map(in_folder));
            names.extend(mentioned_headers(
                &machine.read_start(&machine.path(file), usize::MAX)?,
            ));
        }
        (!files.is_empty()).then(|| Self {
            files,
            names: names.into_iter().collect(),
        })
    }

    pub fn state(&self, machine: &dyn Machine, search_folders: &[Path]) -> State {
        let mut state = State::default();
        // A quoted include is looked for beside the file that has it, so those folders count too.
        let folders: BTreeSet<BString> = self
            .files
            .iter()
            .map(|file| machine.path(file).parent().to_word())
            .collect();
        for file in self.files.iter().chain(&folders) {
            state.add_file(&machine.path(file));
        }
        let mut seen = HashSet::new();
        for folder in search_folders
            .iter()
            .filter(|folder| seen.insert(folder.text()))
        {
            let entries: HashSet<BString> = machine.list(folder).into_iter().collect();
            let may_exist = |name: &&BString| {
                name.split_str("/").next().is_some_and(|first| {
                    first.starts_with(b".") || entries.contains(first.as_bstr())
                })
            };
            for file in self
                .names
                .iter()
                .filter(may_exist)
                .map(|name| folder.join(name))
                .filter(|file| machine.is_file(file))
            {
                state.add_file(&file);
            }
        }
        state
    }
}

/// The names after each `include`, `include_next` and `__has_include`, active or not.
fn mentioned_headers(source: &[u8]) -> impl Iterator<Item = BString> {
    source.find_iter("include").filter_map(|start| {
        let rest = &source[start + "include".len()..];
        let rest = rest.strip_prefix(b"_next").unwrap_or(rest);
        let (opening, name) = rest[rest.find_not_byteset(" \t(")?..].split_first()?;
        let name = &name[..name.find_byteset(">\"\n")?];
        (b"<\"".contains(opening) && !name.is_empty()).then(|| name.into())
    })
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
