//! Lets the host pass run beside the device passes.
//!
//! It waits for them only to copy the fat binary into its object. So it is given a stand-in, and
//! the section is pointed at the real bytes afterwards. Its code is the same either way.

use bstr::ByteSlice;
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, elf, pod};

use crate::clang::job::{FAT_BINARY_OPTIONS, Job, JobKind};
use crate::fast::fallback::Fallback;

pub const STAND_IN: &[u8] = b"the fat binary comes later";

const SECTION: &[u8] = b".hip_fatbin";

/// The fat binary that a host pass embeds, and the option that names it.
pub struct Awaited<'a> {
    pub option: &'static str,
    pub file: &'a [u8],
}

/// Fails unless the pass embeds it in a way that we can finish later.
pub fn awaited_by(job: &Job) -> Result<Option<Awaited<'_>>, Fallback> {
    let named_by = |option| {
        job.values(option)
            .last()
            .map(|file| Awaited { option, file })
    };
    let awaited = FAT_BINARY_OPTIONS.into_iter().find_map(named_by);
    let Some(awaited) = awaited.filter(|_| job.kind == JobKind::HostPass) else {
        return Ok(None);
    };
    let is_elf = job
        .values("-triple")
        .all(|triple| triple.contains_str("linux"));
    if !job.has("-emit-obj")
        || !is_elf
        || job
            .starting_with(&["-ffat-lto-objects", "-fembed-bitcode"])
            .is_some()
    {
        return Err(Fallback::HostMustWait);
    }
    Ok(Some(awaited))
}

/// `None` if the object holds the stand-in other than alone in its section.
pub fn insert(mut object: Vec<u8>, fat_binary: &[u8]) -> Option<Vec<u8>> {
    // Clang embeds nothing for a source with no kernel and no device variable.
    if !object.contains_str(STAND_IN) {
        return Some(object);
    }
    let header = elf::FileHeader64::<LittleEndian>::parse(object.as_slice()).ok()?;
    let table = header.sections(LittleEndian, object.as_slice()).ok()?;
    let (index, section) = table.section_by_name(LittleEndian, SECTION)?;
    let content = section.data(LittleEndian, object.as_slice()).ok()?;
    // Some clangs end the bytes with a NUL.
    let ending = content
        .strip_prefix(STAND_IN)
        .filter(|rest| matches!(rest, [] | [0]))?
        .to_vec();
    let alignment = usize::try_from(section.sh_addralign(LittleEndian))
        .ok()?
        .max(1);
    let table_offset = usize::try_from(header.e_shoff(LittleEndian)).ok()?;
    let entry_offset = table_offset + index.0 * size_of_val(section);

    let start = object.len().next_multiple_of(alignment);
    object.resize(start, 0);
    object.extend_from_slice(fat_binary);
    object.extend(ending);
    let size = object.len() - start;

    let (entry, _) =
        pod::from_bytes_mut::<elf::SectionHeader64<LittleEndian>>(&mut object[entry_offset..])
            .ok()?;
    entry.sh_offset.set(LittleEndian, start as u64);
    entry.sh_size.set(LittleEndian, size as u64);
    Some(object)
}
