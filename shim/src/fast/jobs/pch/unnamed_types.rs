//! Finds symbols with a name such as `$_0` in them. Clang hands those numbers to unnamed types as it
//! mangles, and a precompiled header does not keep the count.

use bstr::ByteSlice;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
const STRING_TABLE_BLOCK: u8 = 23;

/// `code` is a pass's output.
pub fn are_numbered_in(code: &[u8]) -> bool {
    // Debug information also has the names of what was optimised away.
    let names = names_in_bitcode(code)
        .or_else(|| names_in_object(code))
        .unwrap_or(code);
    let is_mangled = |at: usize| {
        matches!(
            names[at.saturating_sub(1)..],
            [b'3'..=b'6', b'$', b'_', b'0'..=b'9', ..]
        )
    };
    names.find_iter("$_").any(is_mangled)
}

fn names_in_object(code: &[u8]) -> Option<&[u8]> {
    let object = ElfFile64::<Endianness>::parse(code).ok()?;
    object.section_by_name(".strtab")?.data().ok()
}

/// Each block starts with its number, after two bits, and with its length in words.
fn names_in_bitcode(code: &[u8]) -> Option<&[u8]> {
    let mut rest = code.strip_prefix(BITCODE_MAGIC)?;
    loop {
        let (start, after_start) = rest.split_first_chunk::<4>()?;
        let (length, after_length) = after_start.split_first_chunk::<4>()?;
        let block;
        (block, rest) = after_length.split_at_checked(4 * u32::from_le_bytes(*length) as usize)?;
        if start[0] >> 2 == STRING_TABLE_BLOCK {
            return Some(block);
        }
    }
}
