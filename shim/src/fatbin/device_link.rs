//! Tells the product of a device link from its inputs.
//!
//! Before clang 19, `-r` and `--emit-static-lib` leave the relocatable code beside the fat binary
//! that was made from it. That code must not be linked again.

use object::LittleEndian;
use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, Sym};

use super::container::{Elf, Format};
use super::error::Result;
use super::file::Input;
use super::headers::Headers;
use crate::base::Path;

/// Relocatable objects refer to this symbol, with or without a suffix, and a device link defines it.
const FAT_BINARY_SYMBOL: &[u8] = b"__hip_fatbin";

/// Whether an ELF object, or a member of an archive, exports [`FAT_BINARY_SYMBOL`].
pub(crate) fn is_product(path: &Path) -> Result<bool> {
    let Some(input) = Input::open(path)? else {
        return Ok(false);
    };
    let headers = Headers::read(input.region())?;
    match Format::of(&headers)? {
        Format::Archive => is_in_index(&headers),
        Format::ElfObject => is_defined(&headers),
        _ => Ok(false),
    }
}

fn is_in_index(headers: &Headers) -> Result<bool> {
    let archive = headers.check(ArchiveFile::parse(headers))?;
    let index = headers.check(archive.symbols())?;
    let mut symbols = index.into_iter().flatten().flatten();
    Ok(symbols.any(|symbol| is_fat_binary(symbol.name())))
}

fn is_defined(headers: &Headers) -> Result<bool> {
    let header = headers.check(Elf::parse(headers))?;
    let sections = headers.check(header.sections(LittleEndian, headers))?;
    // Each symbol's name costs a separate read, so first rule out the objects with no fat binary.
    if sections
        .section_by_name(LittleEndian, b".hip_fatbin")
        .is_none()
    {
        return Ok(false);
    }
    let table = headers.check(sections.symbols(LittleEndian, headers, object::elf::SHT_SYMTAB))?;
    let mut defined = table
        .iter()
        .filter(|it| !it.is_undefined(LittleEndian) && !it.is_local());
    Ok(defined.any(|it| table.symbol_name(LittleEndian, it).is_ok_and(is_fat_binary)))
}

/// Every relocatable object has a `__hip_fatbin_wrapper` of its own.
fn is_fat_binary(name: &[u8]) -> bool {
    let suffix = name.strip_prefix(FAT_BINARY_SYMBOL);
    suffix.is_some_and(|suffix| !suffix.starts_with(b"_wrapper"))
}
