//! Finds device code in the host's bitcode, which is what `-flto` makes in place of an object.
//!
//! The section is still an array constant there: its bytes in a row, but starting at any bit.

use std::ops::RangeInclusive;

use bstr::ByteSlice;

use super::error::Result;
use super::headers::Headers;
use super::{bundle, compressed, offload_binary};

pub const MAGIC: &[u8] = b"BC\xC0\xDE";

/// A magic number is four bytes, which would match by chance. So a version has to follow it, and
/// this leaves room for those that are yet to come.
const VERSIONS: RangeInclusive<u8> = 1..=9;

/// Whether the new driver put relocatable code in it. The file ends with the names of the last
/// globals' sections, and clang adds this global last.
pub fn has_offloading_section(headers: &Headers) -> Result<bool> {
    Ok(headers.tail()?.contains_str(".llvm.offloading"))
}

/// The file's bytes from its first offload binary on.
pub fn embedded_offload_binaries(bitcode: &[u8]) -> Option<Vec<u8>> {
    embedded(bitcode, |bytes| {
        find_versioned(bytes, offload_binary::MAGIC)
    })
}

/// The file's bytes from its first bundle on.
pub fn embedded_bundle(bitcode: &[u8]) -> Option<Vec<u8>> {
    embedded(bitcode, |bytes| {
        let plain = bytes.find(bundle::MAGIC);
        plain.or_else(|| find_versioned(bytes, compressed::MAGIC))
    })
}

/// Tries each bit.
fn embedded(bitcode: &[u8], find: impl Fn(&[u8]) -> Option<usize>) -> Option<Vec<u8>> {
    (0..8).find_map(|shift| {
        let mut bytes = shifted(bitcode, shift);
        let start = find(&bytes)?;
        bytes.drain(..start);
        Some(bytes)
    })
}

fn find_versioned(bytes: &[u8], magic: &[u8]) -> Option<usize> {
    let has_version = |start: &usize| match bytes[start + magic.len()..] {
        [version, 0, _, 0, ..] => VERSIONS.contains(&version),
        _ => false,
    };
    bytes.find_iter(magic).find(has_version)
}

fn shifted(bytes: &[u8], shift: u32) -> Vec<u8> {
    let byte_at = |pair: &[u8]| (u16::from_le_bytes([pair[0], pair[1]]) >> shift) as u8;
    bytes.windows(2).map(byte_at).collect()
}
