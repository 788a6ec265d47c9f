//! What a program or shared library asks of the dynamic loader.

use bstr::{BString, ByteSlice};
use object::pe;
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::{LittleEndian, elf};

use crate::base::Os;
use crate::fatbin::container::{Elf, Format, PeHeaders};
use crate::fatbin::error::{Error, Result, require_within};
use crate::fatbin::headers::Headers;
use crate::fatbin::region::Region;

const PART: &str = "the table of dynamic strings";

/// Read sizes to try in turn: enough for a library's name, then for a search path of thousands of
/// directories.
const STRING_READ_SIZES: [u64; 2] = [256, 256 << 10];

/// The limit on the total length of the names of a file's needed libraries.
const NAMES_LIMIT: u64 = 1 << 20;
const DLL_COUNT_LIMIT: usize = 4096;

type Segment = elf::ProgramHeader64<LittleEndian>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Imports {
    pub os: Os,
    /// The CPU architecture: ELF's `e_machine`, or PE's `Machine`.
    pub machine: u16,
    pub is_program: bool,
    pub libraries: Vec<BString>,
    pub rpath: Option<BString>,
    pub runpath: Option<BString>,
    /// Linked with `-z nodefaultlib`.
    pub skips_default_dirs: bool,
}

impl Imports {
    /// `None` unless it is a 64-bit program or shared library.
    pub(crate) fn read(file: Region) -> Result<Option<Self>> {
        let headers = Headers::read(file)?;
        match Format::of(&headers)? {
            Format::ElfLinked => Self::of_elf(&headers).map(Some),
            Format::Pe => Self::of_pe(&headers).map(Some),
            _ => Ok(None),
        }
    }

    fn none(os: Os, machine: u16, is_program: bool) -> Self {
        Self {
            os,
            machine,
            is_program,
            libraries: Vec::new(),
            rpath: None,
            runpath: None,
            skips_default_dirs: false,
        }
    }

    fn of_elf(headers: &Headers) -> Result<Self> {
        let header = headers.check(Elf::parse(headers))?;
        let dynamic = Dynamic::read(headers)?;
        let has_interpreter = dynamic.segment(elf::PT_INTERP).is_some();
        let is_program = has_interpreter || header.e_type(LittleEndian) == elf::ET_EXEC;
        let mut imports = Self::none(Os::Linux, header.e_machine(LittleEndian).0, is_program);

        let strings = dynamic.strings(headers.region())?;
        let string = |offset| string_at(strings, offset);
        imports.set_libraries(dynamic.values(elf::DT_NEEDED).map(string))?;
        imports.rpath = dynamic.value(elf::DT_RPATH).map(string).transpose()?;
        imports.runpath = dynamic.value(elf::DT_RUNPATH).map(string).transpose()?;
        let flags = dynamic.value(elf::DT_FLAGS_1).unwrap_or(0);
        imports.skips_default_dirs = flags & elf::DF_1_NODEFLIB.0 != 0;
        Ok(imports)
    }

    fn of_pe(headers: &Headers) -> Result<Self> {
        let pe = PeHeaders::read(headers)?;
        let is_dll = pe
            .file
            .characteristics
            .get(LittleEndian)
            .contains(pe::IMAGE_FILE_DLL);
        let mut imports = Self::none(Os::Windows, pe.file.machine.get(LittleEndian).0, !is_dll);

        let mut names = Vec::new();
        if let Some(table) = headers.check(pe.directories.import_table(headers, &pe.sections))? {
            for descriptor in headers.check(table.descriptors())? {
                names.push(table.name(headers.check(descriptor)?.name.get(LittleEndian)));
                require_few(names.len())?;
            }
        }
        let delayed = pe
            .directories
            .delay_load_import_table(headers, &pe.sections);
        if let Some(table) = headers.check(delayed)? {
            for descriptor in headers.check(table.descriptors())? {
                names.push(table.name(headers.check(descriptor)?.dll_name_rva.get(LittleEndian)));
                require_few(names.len())?;
            }
        }
        imports.set_libraries(
            names
                .into_iter()
                .map(|name| Ok(headers.check(name)?.into())),
        )?;
        Ok(imports)
    }

    fn set_libraries(&mut self, names: impl Iterator<Item = Result<BString>>) -> Result<()> {
        let mut total = 0;
        for name in names {
            let name = name?;
            total += name.len() as u64 + 1;
            require_within("the list of needed libraries", total, NAMES_LIMIT)?;
            self.libraries.push(name);
        }
        Ok(())
    }
}

fn require_few(library_count: usize) -> Result<()> {
    if library_count > DLL_COUNT_LIMIT {
        return Err(Error::damaged("its table of imports has no end"));
    }
    Ok(())
}

/// Whether the host code registers any kernel with the runtime at start-up.
pub(crate) fn registers_kernels(file: Region) -> Result<bool> {
    const FUNCTION: &[u8] = b"__hipRegisterFunction\0";
    let headers = Headers::read(file)?;
    match Format::of(&headers)? {
        Format::ElfLinked => {
            let strings = Dynamic::read(&headers)?.strings(file)?;
            Ok(strings
                .read(PART, 0, strings.size())?
                .contains_str(FUNCTION))
        }
        Format::Pe => {
            // The functions' names are in the section that has the table of imports.
            let pe = PeHeaders::read(&headers)?;
            let table = pe.directories.get(pe::IMAGE_DIRECTORY_ENTRY_IMPORT);
            let address = table.map(|table| table.virtual_address.get(LittleEndian));
            let section = address.and_then(|it| pe.sections.pe_data_containing(&headers, it));
            Ok(section.is_some_and(|(bytes, _)| bytes.contains_str(FUNCTION)))
        }
        _ => Ok(false),
    }
}

/// An ELF file's dynamic table, found as the loader finds it: by segments, not by sections.
struct Dynamic<'h> {
    segments: &'h [Segment],
    entries: &'h [elf::Dyn64<LittleEndian>],
}

impl<'h> Dynamic<'h> {
    fn read(headers: &'h Headers) -> Result<Self> {
        let header = headers.check(Elf::parse(headers))?;
        let mut dynamic = Self {
            segments: headers.check(header.program_headers(LittleEndian, headers))?,
            entries: &[],
        };
        if let Some(segment) = dynamic.segment(elf::PT_DYNAMIC) {
            let entries = headers.check(segment.dynamic(LittleEndian, headers))?;
            dynamic.entries = entries.unwrap_or_default();
        }
        Ok(dynamic)
    }

    /// Skips empty segments: a separate debug file has the segments' headers, but not their contents.
    fn segment(&self, kind: elf::ProgramType) -> Option<&'h Segment> {
        let mut filled = self
            .segments
            .iter()
            .filter(|it| it.p_filesz(LittleEndian) > 0);
        filled.find(|segment| segment.p_type(LittleEndian) == kind)
    }

    fn values(&self, tag: elf::DynamicTag) -> impl Iterator<Item = u64> {
        let entries = self.entries.iter();
        let entries = entries.take_while(|entry| entry.d_tag(LittleEndian) != elf::DT_NULL);
        let tagged = entries.filter(move |entry| entry.d_tag(LittleEndian) == tag);
        tagged.map(|entry| entry.d_val(LittleEndian))
    }

    fn value(&self, tag: elf::DynamicTag) -> Option<u64> {
        self.values(tag).next()
    }

    fn strings<'a>(&self, file: Region<'a>) -> Result<Region<'a>> {
        let Some(address) = self.value(elf::DT_STRTAB) else {
            return file.slice(PART, 0, 0);
        };
        let offset = self.file_offset(address).ok_or(Error::Truncated(PART))?;
        file.slice(PART, offset, self.value(elf::DT_STRSZ).unwrap_or(0))
    }

    fn file_offset(&self, address: u64) -> Option<u64> {
        let mut loaded = self
            .segments
            .iter()
            .filter(|it| it.p_type(LittleEndian) == elf::PT_LOAD);
        loaded.find_map(|segment| {
            let (offset, size) = segment.file_range(LittleEndian);
            let distance = address.checked_sub(segment.p_vaddr(LittleEndian))?;
            offset.checked_add(distance).filter(|_| distance < size)
        })
    }
}

fn string_at(strings: Region, offset: u64) -> Result<BString> {
    for size in STRING_READ_SIZES {
        let bytes = strings.after(offset).read_start(size)?;
        if let Some((string, _)) = bytes.split_once_str("\0") {
            return Ok(string.into());
        }
    }
    Err(Error::Truncated(PART))
}
