//! The record of what we made in an overlay. `inputs/formats` has a sample of each released format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Component;

use serde::{Deserialize, Serialize};

use super::contents::LLVM_TOOLS;
use super::item::Item;
use super::source::Source;
use super::team::Team;
use crate::base::{Diagnostic, Path, Result, json, text};
use crate::machine::stored_path::StoredPath;
use crate::machine::{Machine, overlay};

const FORMAT: u64 = 2;
/// Format 1 has neither `source` nor `team`, and its `llvm` is a link to the real compiler's prefix.
const FIRST_FORMAT: u64 = 1;
const READ_LIMIT: usize = 64 << 20;

/// What an overlay holds, and what it was made from.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u64,
    source: Option<Source>,
    pub team: Option<Team>,
    /// For each path in the overlay, what we put there: `link:<target>` or `file:<digest>`. During an update
    /// both the old and the new state are listed, so that an interrupted update can be repeated.
    entries: BTreeMap<String, BTreeSet<String>>,
}

/// The one field that every format has.
#[derive(Deserialize)]
struct Header {
    format: u64,
}

impl Manifest {
    pub(super) fn new(source: Option<Source>, team: Option<Team>) -> Self {
        Self {
            format: FORMAT,
            source,
            team,
            entries: BTreeMap::new(),
        }
    }

    /// Empty for a directory that is no overlay yet.
    pub(super) fn read(machine: &dyn Machine, dir: &Path) -> Result<Self> {
        let file = dir.join(overlay::MANIFEST);
        if fs::symlink_metadata(file.to_native()).is_err() {
            return Ok(Self::new(None, None));
        }
        let read = match machine.read_start(&file, READ_LIMIT) {
            Some(bytes) => Self::parse(&bytes),
            None => Err("it is not a readable file".to_owned()),
        };
        read.map_err(|cause| {
            Diagnostic::cannot("read overlay manifest", &file, cause).fix("name a new directory")
        })
    }

    fn parse(bytes: &[u8]) -> std::result::Result<Self, String> {
        let content = text::decode(bytes).unwrap_or_default();
        let cause = |error: serde_json::Error| error.to_string();
        let Header { format } = serde_json::from_slice(&content).map_err(cause)?;
        if !(FIRST_FORMAT..=FORMAT).contains(&format) {
            return Err(format!(
                "its format is {format}, and this hipshim knows up to {FORMAT}"
            ));
        }
        let manifest: Self = serde_json::from_slice(&content).map_err(cause)?;
        if !manifest.places().all(is_inside) {
            return Err("it lists a place outside the overlay".to_owned());
        }
        Ok(manifest)
    }

    pub(super) fn write(&self, dir: &Path) -> Result<()> {
        let content = json::render(self)?;
        Item::Text(content.into()).write(&dir.join(overlay::MANIFEST))
    }

    /// `None` for a directory that is no overlay yet.
    pub(super) fn source(&self, machine: &dyn Machine) -> Option<Source> {
        self.source
            .clone()
            .or_else(|| self.source_by_links(machine))
    }

    /// Format 1 does not record the source install, so it is worked out from the links' targets.
    fn source_by_links(&self, machine: &dyn Machine) -> Option<Source> {
        let target = |place: &str| self.link_target(machine, place);
        // A part that an upgrade has moved is looked for afresh.
        let store =
            |path: Option<Path>| Some(StoredPath::from(&path.filter(|it| machine.exists(it))?));
        let hip = target("include/hip")?.parent().parent();
        let tools = target("lib/llvm").map(|prefix| prefix.join("bin"));

        let mut prefixes: Vec<Path> = Vec::new();
        for place in self.places().filter(|place| is_from_a_prefix(place)) {
            let prefix = target(place).map(|entry| entry.parent().parent());
            prefixes.extend(prefix.filter(|it| *it != hip && !prefixes.contains(it)));
        }
        Some(Source {
            rocm: Some((&hip).into()),
            hip: None,
            library: store(target("lib/libamdhip64.so").map(|file| file.parent())),
            clang: store(tools.or(target("lib/llvm/bin"))),
            bitcode: store(target("amdgcn/bitcode")),
            toolkit: None,
            prefixes: prefixes.iter().map(StoredPath::from).collect(),
        })
    }

    pub(super) fn link_target(&self, machine: &dyn Machine, place: &str) -> Option<Path> {
        let mut states = self.entries.get(place)?.iter();
        let target = states.find_map(|state| state.strip_prefix("link:"))?;
        Some(machine.path(target))
    }

    /// Whether a path is the overlay, or lies in one of the directories that we made in it.
    pub(super) fn is_part(&self, machine: &dyn Machine, dir: &Path, path: &Path) -> bool {
        let path = machine.absolute(path).to_native();
        let is_overlay =
            |outer: &&std::path::Path| machine.same_file(&Path::from_native(outer), dir);
        let inside = path
            .ancestors()
            .find(is_overlay)
            .and_then(|outer| path.strip_prefix(outer).ok());
        let Some(inside) = inside else {
            return false;
        };
        let Some(top) = inside.components().next() else {
            return true;
        };
        self.places()
            .any(|it| std::path::Path::new(it).starts_with(top))
    }

    /// A copy that has the entries of `other` as well.
    pub(super) fn with_entries_of(&self, other: &Self) -> Self {
        let mut both = self.clone();
        for (place, states) in &other.entries {
            for state in states {
                both.add(place, state.clone());
            }
        }
        both
    }

    pub(super) fn places(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// How many of its places the other lacks.
    pub(super) fn count_missing_in(&self, other: &Self) -> usize {
        let is_missing = |place: &&str| !other.entries.contains_key(*place);
        self.places().filter(is_missing).count()
    }

    pub(super) fn add(&mut self, place: &str, state: String) {
        let states = self.entries.entry(place.to_owned()).or_default();
        states.insert(state);
    }

    pub(super) fn has(&self, place: &str, state: &str) -> bool {
        self.entries.get(place).is_some_and(|it| it.contains(state))
    }
}

/// Whether a path is an entry of a prefix's `bin` or `include`. LLVM's tools do not count.
fn is_from_a_prefix(place: &str) -> bool {
    match place.split_once('/') {
        Some(("bin", name)) => !LLVM_TOOLS.contains(&name),
        Some((dir, _)) => dir == "include",
        None => false,
    }
}

fn is_inside(place: &str) -> bool {
    let mut components = std::path::Path::new(place).components();
    components.all(|component| matches!(component, Component::Normal(_)))
}
