//! Clang's offload bundle: a table of entry IDs with their offsets and sizes, then the images.

use bstr::ByteSlice;

use super::error::{Error, Result};
use super::region::{Fields, Region};
use super::triple::target_after_triple;

pub(super) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// Room for two hundred entries. Clang knows about fifty targets.
pub(super) const TABLE_LIMIT: u64 = 16 << 10;

/// One image, not yet read.
pub(super) struct BundleEntry<'a> {
    pub target: String,
    pub code: Region<'a>,
}

/// A bundle's HIP entries, in the order of their offsets.
pub(super) struct Table<'a> {
    pub entries: Vec<BundleEntry<'a>>,
    /// The size of the whole bundle. The format does not state it, so it is computed from the entries.
    pub size: u64,
}

impl<'a> Table<'a> {
    /// Reads the bundle at the start of the region.
    pub(super) fn read(region: Region<'a>) -> Result<Self> {
        let bytes = region.read_start(TABLE_LIMIT)?;
        let mut fields = Fields::new("a bundle's table", &bytes);
        if fields.bytes(MAGIC.len() as u64)? != MAGIC {
            return Err(Error::damaged("an offload bundle lacks its magic number"));
        }

        let mut entries = Vec::new();
        let mut end = 0;
        for _ in 0..fields.u64()? {
            let offset = fields.u64()?;
            let size = fields.u64()?;
            let id_length = fields.u64()?;
            let id = fields.bytes(id_length)?;
            let code = region.slice("a bundle's entry", offset, size)?;
            end = end.max(offset + size);
            if let Some(target) = hip_target(id)? {
                entries.push(BundleEntry { target, code });
            }
        }
        entries.retain(|entry| entry.code.size() > 0);
        entries.sort_by_key(|entry| entry.code.start());
        let overlap = |pair: &[BundleEntry]| pair[0].code.end() > pair[1].code.start();
        if entries.windows(2).any(overlap) {
            return Err(Error::damaged("a bundle's entries overlap"));
        }

        let table_size = (bytes.len() - fields.remaining()) as u64;
        let size = end.max(table_size);
        Ok(Self { entries, size })
    }
}

/// The target in an entry ID such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+`. `None` for the
/// host's entry, and for those of other languages and vendors.
pub(super) fn hip_target(entry_id: &[u8]) -> Result<Option<String>> {
    match entry_id.split_once_str("-") {
        Some((b"hip" | b"hipv4" | b"hcc", rest)) => target_after_triple(rest),
        Some((b"host" | b"openmp" | b"cuda" | b"sycl", _)) => Ok(None),
        _ => Err(Error::unknown("a bundle's entry", entry_id)),
    }
}
