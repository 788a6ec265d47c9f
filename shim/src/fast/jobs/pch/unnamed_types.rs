//! Finds symbols with a name such as `$_0` in them. Clang hands those numbers to unnamed types as it
//! mangles, and a precompiled header does not keep the count.

use bstr::ByteSlice;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};

use crate::fatbin::bitcode;

/// `code` is a pass's output.
pub(super) fn are_numbered_in(code: &[u8]) -> bool {
    // Debug information also has the names of what was optimised away.
    let in_bitcode = bitcode::symbol_names(code);
    let names = in_bitcode
        .as_deref()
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
