//! What a code object's symbols add to its metadata: each kernel's size, and its descriptor.

use std::collections::HashMap;

use bstr::ByteSlice;
use object::read::StringTable;
use object::read::elf::{FileHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian, SectionIndex, elf};

use super::container::Elf;
use super::error::{Error, Result};
use super::headers::Headers;
use super::metadata::Kernel;
use super::region::{Fields, Region};
use crate::base::text;
use crate::gpu::occupancy::{Demand, waves_per_simd};
use crate::gpu::target::Target;

const DESCRIPTOR: &str = "a kernel's descriptor";
const DESCRIPTOR_SUFFIX: &[u8] = b".kd";

/// Where a descriptor has the register `COMPUTE_PGM_RSRC1`, and two fields of that.
const RESOURCES_OFFSET: u64 = 48;
const VGPR_BLOCKS_MASK: u32 = 0x3f;
const WGP_MODE_BIT: u32 = 1 << 29;

type Sections<'a, 'b> = SectionTable<'a, Elf, &'a Headers<'b>>;
type Symbol = elf::Sym64<LittleEndian>;

/// Fills in the size and the occupancy of each kernel that has its symbols.
pub(super) fn measure(headers: &Headers, target: &Target, kernels: &mut [Kernel]) -> Result<()> {
    let sections = sections(headers)?;
    let table = |kind| headers.check(sections.symbols(LittleEndian, headers, kind));
    let mut symbols = table(elf::SHT_DYNSYM)?;
    if symbols.is_empty() {
        symbols = table(elf::SHT_SYMTAB)?;
    }
    if symbols.is_empty() {
        return Ok(());
    }
    // Read the string table in one piece, since there may be thousands of names.
    let names = headers.check(sections.section(symbols.string_section()))?;
    let names = headers.check(names.data(LittleEndian, headers))?;
    let names: StringTable = StringTable::new(names);

    let mut by_name: HashMap<&[u8], [Option<&Symbol>; 2]> = HashMap::with_capacity(kernels.len());
    for symbol in symbols
        .iter()
        .filter(|it| it.is_definition(LittleEndian, names))
    {
        let name = headers.check(symbol.name(LittleEndian, names))?;
        match name.strip_suffix(DESCRIPTOR_SUFFIX) {
            Some(name) => by_name.entry(name).or_default()[1] = Some(symbol),
            None => by_name.entry(name).or_default()[0] = Some(symbol),
        }
    }
    let clang = compiler(headers, &sections);
    for kernel in kernels {
        let [code, descriptor] = by_name
            .get(kernel.symbol.as_bytes())
            .copied()
            .unwrap_or_default();
        kernel.code_size = code.map(|it| it.st_size(LittleEndian));
        if let Some(descriptor) = descriptor {
            let resources = resources(headers, &sections, descriptor)?;
            kernel.occupancy = waves_per_simd(target, &demand(kernel, resources, clang));
        }
    }
    Ok(())
}

/// Whether a code object says which line of source each instruction is from.
pub(crate) fn has_source_lines(code_object: Region) -> Result<bool> {
    let headers = Headers::read(code_object)?;
    let found = sections(&headers)?.section_by_name(LittleEndian, b".debug_line");
    Ok(found.is_some())
}

fn sections<'a, 'b>(headers: &'a Headers<'b>) -> Result<Sections<'a, 'b>> {
    let header = headers.check(Elf::parse(headers))?;
    headers.check(header.sections(LittleEndian, headers))
}

/// The newest clang version in `.comment`. The device libraries may be from an older clang.
fn compiler(headers: &Headers, sections: &Sections) -> Option<u32> {
    let (_, comments) = sections.section_by_name(LittleEndian, b".comment")?;
    let comments = comments.data(LittleEndian, headers).ok()?;
    let versions = comments.split_str("clang version ").skip(1);
    versions.filter_map(text::leading_number).max()
}

fn resources(headers: &Headers, sections: &Sections, descriptor: &Symbol) -> Result<u32> {
    let index = SectionIndex(descriptor.st_shndx(LittleEndian).0.into());
    let section = headers.check(sections.section(index))?;
    let start = descriptor
        .st_value(LittleEndian)
        .checked_sub(section.sh_addr(LittleEndian));
    let mut fields = Fields::new(
        DESCRIPTOR,
        headers.check(section.data(LittleEndian, headers))?,
    );
    fields.bytes(start.ok_or(Error::Truncated(DESCRIPTOR))?)?;
    fields.bytes(RESOURCES_OFFSET)?;
    fields.u32()
}

/// The descriptor may reserve more registers than the code uses, to obey `amdgpu_waves_per_eu`.
fn demand(kernel: &Kernel, resources: u32, clang: Option<u32>) -> Demand {
    Demand {
        vgpr_blocks: u64::from(resources & VGPR_BLOCKS_MASK) + 1,
        sgprs: kernel.sgprs,
        lds: kernel.lds,
        wavefront_size: kernel.wavefront_size,
        max_workgroup_size: kernel.max_workgroup_size,
        spans_pair: resources & WGP_MODE_BIT != 0,
        clang,
    }
}
