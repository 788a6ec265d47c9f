//! What a library keeps in the place of its device code.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::fatbin::container::{self, Format, Section};
use crate::fatbin::error::{Error, Result, require_within};
use crate::fatbin::headers::Headers;
use crate::fatbin::messagepack;
use crate::fatbin::region::{Fields, Region};

const PART: &str = "its kpack reference";
const RECORDS: &str = "its list of bundles";

/// The runtime reads no more than this either.
const MAP_LIMIT: u64 = 64 << 10;
/// Room for 170,000 bundles. The largest libraries have a few thousand.
const RECORDS_LIMIT: u64 = 4 << 20;
const SEARCH_PATH_LIMIT: usize = 256;

const RECORD_SIZE: usize = 24;
const RECORD_MAGIC: &[u8] = b"HIPK";
const INDEX_OFFSET: usize = 16;

#[derive(Deserialize)]
pub(crate) struct Reference {
    /// The library's name in the archives.
    #[serde(rename = "kernel_name")]
    pub name: String,
    /// Relative to the library's directory. A path may contain `@GFXARCH@`, which stands for a target.
    #[serde(rename = "kpack_search_paths")]
    pub search_paths: Vec<String>,
    /// The indices of the bundles that the library asks for.
    #[serde(skip)]
    pub bundles: BTreeSet<u32>,
}

impl Reference {
    /// `None` for any file but a program or library that kpack has emptied.
    pub(crate) fn read(file: Region) -> Result<Option<Self>> {
        let headers = Headers::read(file)?;
        let format = Format::of(&headers)?;
        if !matches!(format, Format::ElfLinked | Format::Pe) {
            return Ok(None);
        }
        let (mut map, mut records) = (None, None);
        for section in container::device_sections(&headers, format)? {
            match section {
                Section::KpackReference(region) => map = Some(region),
                Section::Registration(region) => records = Some(region),
                _ => {}
            }
        }
        let Some(map) = map else {
            return Ok(None);
        };

        let mut reference: Self = messagepack::parse(PART, &map.read_start(MAP_LIMIT)?)?;
        if !(1..=SEARCH_PATH_LIMIT).contains(&reference.search_paths.len()) {
            let cause = format!("{PART} must have from 1 to {SEARCH_PATH_LIMIT} search paths");
            return Err(Error::damaged(cause));
        }
        reference.bundles = records.map(bundle_indices).transpose()?.unwrap_or_default();
        if reference.bundles.is_empty() {
            return Err(Error::damaged(
                "it has a kpack reference, but no bundle uses it",
            ));
        }
        Ok(Some(reference))
    }

    /// A bundle's key in an archive's table.
    pub(crate) fn key(&self, bundle: u32) -> String {
        format!("{}#{bundle}", self.name)
    }
}

fn bundle_indices(records: Region) -> Result<BTreeSet<u32>> {
    require_within(RECORDS, records.size(), RECORDS_LIMIT)?;
    let bytes = records.read(RECORDS, 0, records.size())?;
    // A linker may pad between records, always to eight bytes.
    let starts = (0..bytes.len()).step_by(8);
    let records = starts.filter_map(|start| bytes.get(start..start + RECORD_SIZE));
    let moved = records.filter(|record| record.starts_with(RECORD_MAGIC));
    moved
        .map(|record| Fields::new(RECORDS, &record[INDEX_OFFSET..]).u32())
        .collect()
}
