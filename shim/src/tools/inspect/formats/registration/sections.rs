//! An ELF file's sections, by name and by address.

use object::read::elf::{FileHeader, SectionHeader, SectionTable};
use object::{LittleEndian, elf};

use crate::fatbin::container::Elf;
use crate::fatbin::error::Result;
use crate::fatbin::headers::Headers;
use crate::fatbin::region::Region;

/// Called for each kernel, with a region that starts at the kernel's name.
pub(super) type Visit<'v> = &'v mut dyn FnMut(Region) -> Result<()>;

pub(super) type Section = elf::SectionHeader64<LittleEndian>;

pub(super) struct Sections<'h, 'a> {
    pub headers: &'h Headers<'a>,
    pub table: SectionTable<'h, Elf, &'h Headers<'a>>,
}

impl<'h, 'a> Sections<'h, 'a> {
    pub(super) fn read(headers: &'h Headers<'a>) -> Result<Self> {
        let header = headers.check(Elf::parse(headers))?;
        let table = headers.check(header.sections(LittleEndian, headers))?;
        Ok(Self { headers, table })
    }

    /// The first section of each name.
    pub(super) fn named(&self, names: &'h [&str]) -> impl Iterator<Item = &'h Section> {
        let find = |name: &&str| self.table.section_by_name(LittleEndian, name.as_bytes());
        names.iter().filter_map(find).map(|(_, section)| section)
    }

    pub(super) fn starting_with(&self, start: &'h str) -> impl Iterator<Item = &'h Section> {
        let has_it = move |section: &&Section| {
            let name = self.table.section_name(LittleEndian, section);
            name.is_ok_and(|name| name.starts_with(start.as_bytes()))
        };
        self.table.iter().filter(has_it)
    }

    pub(super) fn contents(&self, section: &Section) -> Result<Region<'a>> {
        let (offset, size) = section.file_range(LittleEndian).unwrap_or_default();
        self.headers.region().slice("a section", offset, size)
    }

    /// The section's bytes from `address` on, in a linked file. `None` if the address is outside the section.
    pub(super) fn at(&self, section: &Section, address: u64) -> Option<Region<'a>> {
        let distance = address.checked_sub(section.sh_addr(LittleEndian))?;
        Some(self.contents(section).ok()?.after(distance)).filter(|rest| rest.size() > 0)
    }

    pub(super) fn relocations(&self, section: &Section) -> Result<&'h [elf::Rela64<LittleEndian>]> {
        let found = self
            .headers
            .check(section.rela(LittleEndian, self.headers))?;
        Ok(found.map_or(&[], |(relocations, _)| relocations))
    }
}
