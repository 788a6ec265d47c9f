//! The record of what we made in an overlay. `inputs/formats` has a sample of each released format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Component;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::text;
use crate::cli::hipshim::files;
use crate::cli::report::json;
use crate::hip::layout::OVERLAY_MANIFEST;

const FORMAT: u64 = 1;
const READ_LIMIT: usize = 64 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    format: u64,
    /// For each place, the states in which it is ours: `link:<target>` or `file:<digest>`. There
    /// are two while an update is under way, so that an interrupted one can be repeated.
    entries: BTreeMap<String, BTreeSet<String>>,
}

/// The one field that every format has.
#[derive(Deserialize)]
struct Header {
    format: u64,
}

impl Manifest {
    pub fn empty() -> Self {
        Self {
            format: FORMAT,
            entries: BTreeMap::new(),
        }
    }

    /// Empty for a folder that is no overlay yet.
    pub fn read(machine: &dyn Machine, folder: &Path) -> Result<Self> {
        let file = folder.join(OVERLAY_MANIFEST);
        if fs::symlink_metadata(file.to_native()).is_err() {
            return Ok(Self::empty());
        }
        let read = match machine.read_start(&file, READ_LIMIT) {
            Some(bytes) => Self::parse(&bytes),
            None => Err("it is not a readable file".to_owned()),
        };
        read.map_err(|cause| {
            Diagnostic::cannot("read overlay manifest", &file, cause).fix("name a new folder")
        })
    }

    fn parse(bytes: &[u8]) -> std::result::Result<Self, String> {
        let content = text::decode(bytes).unwrap_or_default();
        let cause = |error: serde_json::Error| error.to_string();
        let Header { format } = serde_json::from_slice(&content).map_err(cause)?;
        if format != FORMAT {
            return Err(format!(
                "its format is {format}, and this hipshim knows {FORMAT}"
            ));
        }
        let manifest: Self = serde_json::from_slice(&content).map_err(cause)?;
        if !manifest.places().all(is_inside) {
            return Err("it lists a place outside the overlay".to_owned());
        }
        Ok(manifest)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let file = folder.join(OVERLAY_MANIFEST);
        let content = json::render(self)?;
        files::replace(&file, content.as_bytes(), None)
            .map_err(|error| Diagnostic::cannot("write", &file, error))
    }

    pub fn places(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn add(&mut self, place: &str, state: String) {
        let states = self.entries.entry(place.to_owned()).or_default();
        states.insert(state);
    }

    pub fn has(&self, place: &str, state: &str) -> bool {
        self.entries.get(place).is_some_and(|it| it.contains(state))
    }
}

fn is_inside(place: &str) -> bool {
    let mut components = std::path::Path::new(place).components();
    components.all(|component| matches!(component, Component::Normal(_)))
}
