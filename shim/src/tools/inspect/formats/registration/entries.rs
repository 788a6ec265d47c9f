//! The table of kernels and variables that the new driver's objects bring to a link.

use std::collections::HashMap;

use object::LittleEndian;
use object::read::elf::SectionHeader;

use super::sections::{Section, Sections, Visit};
use crate::fatbin::error::Result;
use crate::fatbin::offload_binary::HIP_KINDS;
use crate::fatbin::region::Fields;

const PART: &str = "the table of offloading entries";

/// The layout of one entry of the table.
struct Layout {
    /// The start of the section's name. A partial link appends a hash.
    section: &'static str,
    size: usize,
    /// The offset of the pointer to the name. The size field follows, and is 0 for a kernel.
    name: u64,
    /// The offset of the field that names the language, if other languages share the table.
    kind: Option<usize>,
}

/// The first layout is that of clang 19 and older. The second is that of later versions.
const LAYOUTS: [Layout; 2] = [
    Layout {
        section: "hip_offloading_entries",
        size: 32,
        name: 8,
        kind: None,
    },
    Layout {
        section: "llvm_offload_entries",
        size: 56,
        name: 24,
        kind: Some(10),
    },
];

pub(super) fn has_table(sections: &Sections) -> bool {
    let has = |layout: &Layout| sections.starting_with(layout.section).next().is_some();
    LAYOUTS.iter().any(has)
}

pub(super) fn for_each(sections: &Sections, visit: Visit) -> Result<()> {
    for layout in &LAYOUTS {
        for table in sections.starting_with(layout.section) {
            let rdc_objects = sections.named(&[".llvm.rodata.offloading", ".rodata"]);
            let rdc_objects: Vec<&Section> = rdc_objects.collect();
            for address in kernel_names(sections, table, layout)? {
                let name = rdc_objects.iter().find_map(|it| sections.at(it, address));
                name.into_iter().try_for_each(&mut *visit)?;
            }
        }
    }
    Ok(())
}

fn kernel_names(sections: &Sections, table: &Section, layout: &Layout) -> Result<Vec<u64>> {
    let contents = sections.contents(table)?;
    let bytes = contents.read(PART, 0, contents.size())?;
    let relocated = relocated_addresses(sections, table)?;
    let mut addresses = Vec::new();
    for (number, entry) in bytes.chunks_exact(layout.size).enumerate() {
        let kind = layout
            .kind
            .map(|at| Fields::new(PART, &entry[at..]).u16())
            .transpose()?;
        let mut fields = Fields::new(PART, &entry[layout.name as usize..]);
        let (stored, size) = (fields.u64()?, fields.u64()?);
        let place = (number * layout.size) as u64 + layout.name;
        if size == 0 && kind.is_none_or(|it| HIP_KINDS.contains(&it)) {
            addresses.push(relocated.get(&place).copied().unwrap_or(stored));
        }
    }
    Ok(addresses)
}

/// The addresses that the loader writes into a section, by their offsets there.
fn relocated_addresses(sections: &Sections, table: &Section) -> Result<HashMap<u64, u64>> {
    let mut addresses = HashMap::new();
    for section in sections.named(&[".rela.dyn"]) {
        for relocation in sections.relocations(section)? {
            let place = relocation
                .r_offset
                .get(LittleEndian)
                .wrapping_sub(table.sh_addr(LittleEndian));
            if place < table.sh_size(LittleEndian) {
                addresses.insert(place, relocation.r_addend.get(LittleEndian) as u64);
            }
        }
    }
    Ok(addresses)
}
