//! Tells a file's format, and finds the sections of device code in ELF, COFF and PE.

use object::pe::{AnonObjectHeaderBigobj, ImageDosHeader, ImageFileHeader, ImageNtHeaders64};
use object::read::coff::{CoffHeader, SectionTable};
use object::read::elf::{FileHeader, SectionHeader};
use object::read::pe::{DataDirectories, ImageNtHeaders};
use object::read::{ReadRef, StringTable};
use object::{LittleEndian, archive, elf};

use super::error::{Error, Result};
use super::headers::Headers;
use super::region::Region;
use super::{bitcode, bundle, compressed, offload_binary};

/// HIP has no 32-bit or big-endian host.
pub(crate) type Elf = elf::FileHeader64<LittleEndian>;

const ELF_MAGIC: &[u8] = b"\x7fELF\x02\x01";
pub(crate) const KPACK_MAGIC: &[u8] = b"KPAK";
const OS_ABI_AMDGPU_HSA: u8 = 64;

const OFFLOADING_SECTION: &[u8] = b".llvm.offloading";
/// LLVM itself finds that section by this type, whatever its name.
const OFFLOADING_TYPE: elf::SectionType = elf::SectionType(0x6fff_4c0b);

/// A PE file has only eight bytes for a section's name. Each pair is the PE name and the ELF name.
const PE_NAMES: [(&str, &str); 4] = [
    (".hip_fat", ".hip_fatbin"),
    (".hipFatB", ".hipFatBinSegment"),
    (".kpackrf", ".rocm_kpack_ref"),
    (".nv_fatb", ".nv_fatbin"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Archive,
    ElfObject,
    ElfLinked,
    /// An ELF file for an AMD GPU.
    CodeObject,
    Coff,
    BigCoff,
    Pe,
    Bundle,
    /// The new driver's bundle of relocatable code.
    OffloadBinary,
    KpackArchive,
    /// What `-flto` makes in place of an object.
    Bitcode,
    Other,
}

/// A section that has to do with device code.
pub(crate) enum Section<'a> {
    /// Linked device code: bundles, one after another.
    FatBinary(Region<'a>),
    /// The old driver's relocatable code for one target, or the host's part of its bundle.
    Relocatable { entry_id: Vec<u8>, code: Region<'a> },
    /// The new driver's relocatable code.
    Offloading(Region<'a>),
    /// Marks a file whose fat binary has been emptied into kpack archives.
    KpackReference(Region<'a>),
    /// What the host's code hands to the runtime: a record for each bundle.
    Registration(Region<'a>),
    /// NVIDIA's linked device code.
    Cuda,
    /// NVIDIA's relocatable device code.
    RelocatableCuda(Region<'a>),
}

impl Section<'_> {
    fn size(&self) -> u64 {
        match self {
            Self::FatBinary(code)
            | Self::Offloading(code)
            | Self::RelocatableCuda(code)
            | Self::Relocatable { code, .. } => code.size(),
            Self::KpackReference(_) | Self::Registration(_) | Self::Cuda => 0,
        }
    }
}

impl Format {
    pub(crate) fn of(headers: &Headers) -> Result<Self> {
        let head = headers.head();
        let starts = |magic: &[u8]| head.starts_with(magic);
        if starts(ELF_MAGIC) {
            return Self::of_elf(headers);
        }
        if starts(&archive::MAGIC) || starts(&archive::THIN_MAGIC) {
            return Ok(Self::Archive);
        }
        if starts(bundle::MAGIC) || starts(compressed::MAGIC) {
            return Ok(Self::Bundle);
        }
        if starts(offload_binary::MAGIC) {
            return Ok(Self::OffloadBinary);
        }
        if starts(KPACK_MAGIC) {
            return Ok(Self::KpackArchive);
        }
        if starts(bitcode::MAGIC) {
            return Ok(Self::Bitcode);
        }
        Ok(match object::FileKind::parse(headers) {
            Ok(object::FileKind::Coff) if is_coff_object(head) => Self::Coff,
            Ok(object::FileKind::CoffBig) => Self::BigCoff,
            Ok(object::FileKind::Pe64) => Self::Pe,
            _ => Self::Other,
        })
    }

    fn of_elf(headers: &Headers) -> Result<Self> {
        let header = headers.check(Elf::parse(headers))?;
        if header.e_machine(LittleEndian) == elf::EM_AMDGPU {
            // Graphics drivers have code objects too, for other loaders than HIP's.
            let is_for_hsa = header.e_ident.os_abi.0 == OS_ABI_AMDGPU_HSA;
            return Ok(if is_for_hsa {
                Self::CodeObject
            } else {
                Self::Other
            });
        }
        Ok(match header.e_type(LittleEndian) {
            elf::ET_REL => Self::ElfObject,
            elf::ET_EXEC | elf::ET_DYN => Self::ElfLinked,
            _ => Self::Other,
        })
    }
}

/// COFF's magic number is only two bytes, which any data file may start with.
fn is_coff_object(head: &[u8]) -> bool {
    let header = ImageFileHeader::parse(head, &mut 0);
    header.is_ok_and(|header| header.size_of_optional_header.get(LittleEndian) == 0)
}

pub(crate) fn device_sections<'a>(
    headers: &Headers<'a>,
    format: Format,
) -> Result<Vec<Section<'a>>> {
    let sections = match format {
        Format::ElfObject | Format::ElfLinked => elf_sections(headers),
        Format::Coff => coff_sections::<ImageFileHeader>(headers),
        Format::BigCoff => coff_sections::<AnonObjectHeaderBigobj>(headers),
        Format::Pe => pe_sections(headers),
        _ => Ok(Vec::new()),
    }?;
    // Otherwise a small file could have the same bytes read over and over.
    let total = sections
        .iter()
        .map(Section::size)
        .fold(0, u64::saturating_add);
    if total > headers.region().size() {
        return Err(Error::damaged("its sections of device code overlap"));
    }
    Ok(sections)
}

fn elf_sections<'a>(headers: &Headers<'a>) -> Result<Vec<Section<'a>>> {
    let header = headers.check(Elf::parse(headers))?;
    let table = headers.check(header.sections(LittleEndian, headers))?;
    let mut found = Vec::new();
    for section in table.iter() {
        // A file of debug information keeps the names of the sections, but not their contents.
        let Some(range) = section.file_range(LittleEndian) else {
            continue;
        };
        let name = match section.sh_type(LittleEndian) {
            OFFLOADING_TYPE => OFFLOADING_SECTION,
            _ => headers.check(table.section_name(LittleEndian, section))?,
        };
        found.extend(recognize(headers.region(), name, range)?);
    }
    Ok(found)
}

fn coff_sections<'a, Header: CoffHeader>(headers: &Headers<'a>) -> Result<Vec<Section<'a>>> {
    let mut offset = 0;
    let header = headers.check(Header::parse(headers, &mut offset))?;
    let table = headers.check(header.sections(headers, offset))?;
    let names = coff_names(headers, header)?;
    let mut found = Vec::new();
    for section in table.iter() {
        let Some((offset, size)) = section.coff_file_range() else {
            continue;
        };
        let name = headers.check(section.name(names))?;
        let range = (offset.into(), size.into());
        found.extend(recognize(headers.region(), name, range)?);
    }
    Ok(found)
}

/// The table of long names. It follows the symbols, which `object` would read to get to it.
fn coff_names<'h, Header: CoffHeader>(
    headers: &'h Headers,
    header: &Header,
) -> Result<StringTable<'h>> {
    let symbols = u64::from(header.pointer_to_symbol_table());
    if symbols == 0 {
        return Ok(StringTable::default());
    }
    let symbol_size = size_of::<Header::SymbolBytes>() as u64;
    let start = symbols + u64::from(header.number_of_symbols()) * symbol_size;
    let size = headers.read_at::<object::U32<LittleEndian>>(start);
    let names = size.and_then(|size| headers.read_bytes_at(start, size.get(LittleEndian).into()));
    let names = names.map_err(|()| Error::Truncated("the table of names"))?;
    Ok(StringTable::new(names))
}

fn pe_sections<'a>(headers: &Headers<'a>) -> Result<Vec<Section<'a>>> {
    let table = PeHeaders::read(headers)?.sections;
    let mut found = Vec::new();
    for section in table.iter() {
        let is_named = |(short, _): &&(&str, &str)| section.raw_name() == short.as_bytes();
        let Some((_, name)) = PE_NAMES.iter().find(is_named) else {
            continue;
        };
        let (offset, size) = section.pe_file_range();
        let range = (offset.into(), size.into());
        found.extend(recognize(headers.region(), name.as_bytes(), range)?);
    }
    Ok(found)
}

/// The headers of a Windows program or DLL.
pub(crate) struct PeHeaders<'h> {
    pub file: &'h ImageFileHeader,
    pub directories: DataDirectories<'h>,
    pub sections: SectionTable<'h>,
}

impl<'h> PeHeaders<'h> {
    pub(crate) fn read(headers: &'h Headers) -> Result<Self> {
        let stub = headers.check(ImageDosHeader::parse(headers))?;
        let mut offset = stub.nt_headers_offset().into();
        let (header, directories) = headers.check(ImageNtHeaders64::parse(headers, &mut offset))?;
        Ok(Self {
            file: header.file_header(),
            directories,
            sections: headers.check(header.sections(headers, offset))?,
        })
    }
}

fn recognize<'a>(
    file: Region<'a>,
    name: &[u8],
    (offset, size): (u64, u64),
) -> Result<Option<Section<'a>>> {
    let contents = || file.slice("the section of device code", offset, size);
    if name == b".hip_fatbin" {
        return Ok(Some(Section::FatBinary(contents()?)));
    }
    if name == OFFLOADING_SECTION {
        return Ok(Some(Section::Offloading(contents()?)));
    }
    if name == b".rocm_kpack_ref" {
        return Ok(Some(Section::KpackReference(contents()?)));
    }
    if name == b".hipFatBinSegment" {
        return Ok(Some(Section::Registration(contents()?)));
    }
    // Windows objects have the short name.
    if name == b".nv_fatbin" || name == b".nv_fatb" {
        return Ok(Some(Section::Cuda));
    }
    if name == b"__nv_relfatbin" {
        return Ok(Some(Section::RelocatableCuda(contents()?)));
    }
    let Some(entry_id) = name.strip_prefix(bundle::MAGIC) else {
        return Ok(None);
    };
    let (entry_id, code) = (entry_id.to_vec(), contents()?);
    Ok(Some(Section::Relocatable { entry_id, code }))
}
