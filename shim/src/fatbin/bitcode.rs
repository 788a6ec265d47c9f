//! Finds device code in the host's bitcode, which is what `-flto` makes in place of an object.
//!
//! The section is still an array constant there: its bytes in a row, but starting at any bit.

use bstr::ByteSlice;

use super::bundle;
use super::error::Result;
use super::headers::Headers;

pub const MAGIC: &[u8] = b"BC\xC0\xDE";

/// How each format starts. The versions are included, since four bytes would match by chance.
pub const OFFLOAD_BINARY_STARTS: &[&[u8]] =
    &[b"\x10\xFF\x10\xAD\x01\0\0\0", b"\x10\xFF\x10\xAD\x02\0\0\0"];
pub const BUNDLE_STARTS: &[&[u8]] = &[bundle::MAGIC, b"CCOB\x01\0", b"CCOB\x02\0", b"CCOB\x03\0"];

/// Whether the new driver put relocatable code in it. The file ends with the names of the last
/// globals' sections, and clang adds this global last.
pub fn has_offloading_section(headers: &Headers) -> Result<bool> {
    Ok(headers.tail()?.contains_str(".llvm.offloading"))
}

/// The file's bytes from the first place, at any bit, that has one of these starts.
pub fn embedded(bitcode: &[u8], starts: &[&[u8]]) -> Option<Vec<u8>> {
    (0..8).find_map(|shift| {
        let mut bytes = shifted(bitcode, shift);
        let start = starts.iter().find_map(|start| bytes.find(start))?;
        bytes.drain(..start);
        Some(bytes)
    })
}

fn shifted(bytes: &[u8], shift: u32) -> Vec<u8> {
    let byte_at = |pair: &[u8]| (u16::from_le_bytes([pair[0], pair[1]]) >> shift) as u8;
    bytes.windows(2).map(byte_at).collect()
}
