//! The kernels that the host code registers with the runtime, in ELF files for x86-64.
//!
//! A file has no single list of them. Most are named in a call of `__hipRegisterFunction`. Kernels
//! linked by the new driver are in a table.

mod calls;
mod entries;
mod sections;

use bstr::{BString, ByteSlice};
use object::read::elf::FileHeader;
use object::{LittleEndian, elf};

use crate::base::Path;
use crate::fatbin::archive::for_each_object;
use crate::fatbin::container::{Elf, Format};
use crate::fatbin::error::Result;
use crate::fatbin::headers::Headers;
use crate::fatbin::region::Region;
use sections::{Sections, Visit};

/// Read sizes to try in turn. Most names fit in the smaller size.
const NAME_READ_SIZES: [u64; 2] = [1 << 10, 1 << 20];

/// A kernel that several sources instantiate counts once for each.
pub(crate) fn count(file: Region, path: Option<&Path>) -> Result<u64> {
    let mut count = 0;
    for_each(file, path, &mut |_| {
        count += 1;
        Ok(())
    })?;
    Ok(count)
}

pub(crate) fn for_each_name(
    file: Region,
    path: Option<&Path>,
    take: &mut dyn FnMut(BString),
) -> Result<()> {
    for_each(file, path, &mut |start| {
        name_at(start)?.into_iter().for_each(&mut *take);
        Ok(())
    })
}

/// How many kernels a linked file's table has for the runtime. `None` without such a table.
pub(crate) fn in_table(file: Region) -> Result<Option<u64>> {
    let headers = Headers::read(file)?;
    if Format::of(&headers)? != Format::ElfLinked {
        return Ok(None);
    }
    let sections = Sections::read(&headers)?;
    let mut count = 0;
    entries::for_each(&sections, &mut |_| {
        count += 1;
        Ok(())
    })?;
    Ok(entries::has_table(&sections).then_some(count))
}

fn for_each(file: Region, path: Option<&Path>, visit: Visit) -> Result<()> {
    for_each_object(file, path, &mut |headers| {
        let format = Format::of(headers)?;
        if !matches!(format, Format::ElfObject | Format::ElfLinked) {
            return Ok(());
        }
        let header = headers.check(Elf::parse(headers))?;
        if header.e_machine(LittleEndian) != elf::EM_X86_64 {
            return Ok(());
        }
        let sections = Sections::read(headers)?;
        if format == Format::ElfObject {
            return calls::in_object(&sections, visit);
        }
        entries::for_each(&sections, visit)?;
        calls::in_linked(
            &sections,
            header.e_type(LittleEndian) == elf::ET_EXEC,
            visit,
        )
    })
}

/// `None` unless the region starts with a valid symbol name.
fn name_at(start: Region) -> Result<Option<BString>> {
    let is_symbol = |name: &&[u8]| {
        !name.is_empty()
            && name
                .iter()
                .all(|it| it.is_ascii_alphanumeric() || b"_$.".contains(it))
    };
    for size in NAME_READ_SIZES {
        if let Some((name, _)) = start.read_start(size)?.split_once_str("\0") {
            return Ok(Some(name).filter(is_symbol).map(BString::from));
        }
    }
    Ok(None)
}
