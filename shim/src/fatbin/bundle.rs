//! Clang's offload bundle: a table of entry IDs with their offsets and sizes, then the images.

use bstr::ByteSlice;

use super::error::{Error, Result};
use super::region::{Fields, Region};

pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// Room for two hundred entries. Clang knows about fifty targets.
const TABLE_LIMIT: u64 = 16 << 10;
const LONGEST_TARGET: usize = 128;

/// One image, not yet read.
pub struct Entry<'a> {
    pub target: String,
    pub code: Region<'a>,
}

/// A bundle's HIP entries, in the order of their offsets.
pub struct Table<'a> {
    pub entries: Vec<Entry<'a>>,
    /// Of the whole bundle, which the format does not state.
    pub size: u64,
}

impl<'a> Table<'a> {
    /// Reads the bundle at the start of the region.
    pub fn read(region: Region<'a>) -> Result<Self> {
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
                entries.push(Entry { target, code });
            }
        }
        entries.retain(|entry| entry.code.size() > 0);
        entries.sort_by_key(|entry| entry.code.start());
        let overlap = |pair: &[Entry]| pair[0].code.end() > pair[1].code.start();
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
pub fn hip_target(entry_id: &[u8]) -> Result<Option<String>> {
    let Some((b"hip" | b"hipv4" | b"hcc", rest)) = entry_id.split_once_str("-") else {
        return Ok(None);
    };
    target_after_triple(rest)
}

/// The target in `amdgcn-amd-amdhsa--gfx90a:xnack+`. `None` for another vendor's triple.
pub fn target_after_triple(text: &[u8]) -> Result<Option<String>> {
    let Some(rest) = after_amd_triple(text) else {
        return Ok(None);
    };
    // The triple's fourth part may be empty, "unknown", or left out with its dash.
    let separators: [&[u8]; 3] = [b"--", b"-unknown-", b"-"];
    let target = separators.iter().find_map(|it| rest.strip_prefix(*it));
    checked_target(target.unwrap_or_default()).map(Some)
}

pub fn after_amd_triple(text: &[u8]) -> Option<&[u8]> {
    let native = text.strip_prefix(b"amdgcn-amd-amdhsa");
    native.or_else(|| text.strip_prefix(b"spirv64-amd-amdhsa"))
}

/// A target goes on to command lines and screens, so it must be a plain word.
pub fn checked_target(text: &[u8]) -> Result<String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b":+-_".contains(byte);
    if text.is_empty() || text.len() > LONGEST_TARGET || !text.iter().all(is_plain) {
        return Err(Error::damaged("device code has no readable target"));
    }
    Ok(text.to_str_lossy().into_owned())
}
