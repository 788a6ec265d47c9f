//! Recognises NVIDIA's device code, and reads the targets of the relocatable kind.
//!
//! NVIDIA does not document its fat binary. The offsets here were read off what nvcc 12.4 to 13.0
//! writes, and a test compares them with the real nvcc.

use std::collections::BTreeSet;

use object::LittleEndian;
use object::elf::{EM_CUDA, SHT_SYMTAB};
use object::read::elf::{FileHeader, Sym};

use super::archive::for_each_object;
use super::container::{self, Elf, Format, Section};
use super::error::{Error, Result};
use super::headers::Headers;
use super::region::{Fields, Region};
use crate::base::Path;

const MAGIC: &[u8] = b"\x50\xed\x55\xba";
const HEADER_SIZE: u64 = 16;
/// The part of an entry's header that is read.
const ENTRY_START_SIZE: u64 = 48;

/// The kind of entry that holds machine code.
const CUBIN: u16 = 2;
/// The flags of an entry that add a letter to its target, as in `sm_90a`.
const SUFFIXES: [(u64, &str); 2] = [(1 << 20, "a"), (1 << 21, "f")];

const REGISTER: &[u8] = b"__cudaRegister";
/// Every relocatable object calls this one, even if it has no device code.
const REGISTER_OBJECT: &[u8] = b"__cudaRegisterLinkedBinary";

/// `path` is where the file is, which only a thin archive needs.
pub(crate) fn is_in(file: Region, path: &Path) -> Result<bool> {
    let mut is_found = false;
    for_each_object(file, Some(path), &mut |headers| {
        let head = headers.head();
        let is_cubin = Elf::parse(head).is_ok_and(|elf| elf.e_machine(LittleEndian) == EM_CUDA);
        let is_cudas = |it: &Section| matches!(it, Section::Cuda | Section::RelocatableCuda(_));
        is_found |= is_cubin || head.starts_with(MAGIC) || sections(headers)?.iter().any(is_cudas);
        Ok(())
    })?;
    Ok(is_found)
}

/// One of the forms in which an object holds its relocatable code.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CodeForm {
    pub capability: u32,
    /// The letter in `sm_90a`.
    pub suffix: &'static str,
    /// If false, the code is PTX or the like, which the link compiles for any later GPU.
    pub is_machine_code: bool,
}

/// The relocatable code of one object.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RelocatableCode {
    pub forms: BTreeSet<CodeForm>,
    /// Whether the host's code names a kernel or a variable in it. Only those can be lost without a link error.
    pub is_registered: bool,
}

/// What an object, or each member of an archive, has that is still to be linked.
pub(crate) fn relocatable_code(file: Region, path: &Path) -> Result<BTreeSet<RelocatableCode>> {
    let mut objects = BTreeSet::new();
    for_each_object(file, Some(path), &mut |headers| {
        // A shared library keeps the section, but its device code is linked already.
        if matches!(Format::of(headers)?, Format::ElfLinked | Format::Pe) {
            return Ok(());
        }
        for section in sections(headers)? {
            if let Section::RelocatableCuda(fat_binary) = section {
                objects.insert(RelocatableCode {
                    forms: forms_in(fat_binary)?,
                    is_registered: may_register(headers)?,
                });
            }
        }
        Ok(())
    })?;
    objects.retain(|code| !code.forms.is_empty());
    Ok(objects)
}

/// Whether the object calls `__cudaRegisterFunction` or one of its kind. Only an ELF object is searched.
fn may_register(headers: &Headers) -> Result<bool> {
    if Format::of(headers)? != Format::ElfObject {
        return Ok(true);
    }
    let header = headers.check(Elf::parse(headers))?;
    let sections = headers.check(header.sections(LittleEndian, headers))?;
    let table = headers.check(sections.symbols(LittleEndian, headers, SHT_SYMTAB))?;
    let undefined = table.iter().filter(|it| it.is_undefined(LittleEndian));
    let mut names = undefined.flat_map(|it| table.symbol_name(LittleEndian, it));
    Ok(names.any(|name| name.starts_with(REGISTER) && !name.starts_with(REGISTER_OBJECT)))
}

fn sections<'a>(headers: &Headers<'a>) -> Result<Vec<Section<'a>>> {
    container::device_sections(headers, Format::of(headers)?)
}

/// `ld -r` can put a second fat binary behind the first. nvcc fails to link that, so it is not read.
fn forms_in(fat_binary: Region) -> Result<BTreeSet<CodeForm>> {
    const PART: &str = "CUDA's fat binary";
    let header = fat_binary.read(PART, 0, HEADER_SIZE)?;
    let mut fields = Fields::new(PART, &header);
    if !fields.bytes(8)?.starts_with(MAGIC) {
        return Err(Error::damaged("CUDA's fat binary lacks its magic number"));
    }
    let mut entries = fat_binary.slice(PART, HEADER_SIZE, fields.u64()?)?;
    let mut found = BTreeSet::new();
    while entries.size() > 0 {
        let start = entries.read(PART, 0, ENTRY_START_SIZE)?;
        let mut fields = Fields::new(PART, &start);
        let kind = fields.u16()?;
        fields.bytes(2)?;
        let header_size = u64::from(fields.u32()?).max(ENTRY_START_SIZE);
        let code_size = fields.u64()?;
        fields.bytes(12)?;
        let capability = fields.u32()?;
        fields.bytes(8)?;
        let flags = fields.u64()?;

        let suffix = SUFFIXES.iter().find(|(flag, _)| flags & flag != 0);
        found.insert(CodeForm {
            capability,
            suffix: suffix.map_or("", |(_, letter)| letter),
            is_machine_code: kind == CUBIN,
        });
        entries = entries.after(header_size.saturating_add(code_size));
    }
    Ok(found)
}
