//! glibc's `ld.so.cache`: a header, a table of entries, then their names and paths.

use bstr::ByteSlice;

use crate::fatbin::region::Fields;

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_SIZE: usize = 48;
const ENTRY_SIZE: usize = 24;
const PART: &str = "the loader's cache";

/// The cache's paths for a library, the preferred one first. Empty if the cache is damaged.
pub(super) fn paths_of<'a>(file: &'a [u8], library: &[u8]) -> Vec<&'a [u8]> {
    // Before glibc 2.32, a table in an older format came first.
    let cache = file.find(MAGIC).map_or(&[][..], |start| &file[start..]);
    let count = cache
        .get(MAGIC.len()..)
        .and_then(|rest| Fields::new(PART, rest).u32().ok());
    let table = cache.get(HEADER_SIZE..).unwrap_or_default();
    let entries = table
        .chunks_exact(ENTRY_SIZE)
        .take(count.unwrap_or(0) as usize);
    entries
        .filter_map(|entry| path_in(cache, entry, library))
        .collect()
}

fn path_in<'a>(cache: &'a [u8], entry: &[u8], library: &[u8]) -> Option<&'a [u8]> {
    let mut fields = Fields::new(PART, entry);
    let _flags = fields.u32().ok()?;
    let name = string_at(cache, fields.u32().ok()?)?;
    let path = string_at(cache, fields.u32().ok()?)?;
    (name == library).then_some(path)
}

fn string_at(cache: &[u8], offset: u32) -> Option<&[u8]> {
    let (string, _) = cache.get(offset as usize..)?.split_once_str("\0")?;
    Some(string)
}
