//! Lets the host pass run beside the device passes.
//!
//! The host pass needs them only for the fat binary that it copies into its object. So it is given a
//! stand-in, and the real bytes are put in afterwards. The object is the same either way.

use bstr::{BString, ByteSlice};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, elf, pod};

use crate::base::text;
use crate::clang::job::{EMBEDDED_OBJECT, FAT_BINARY_OPTIONS, Job, JobKind};
use crate::clang::words::Words;
use crate::run::fallback::Fallback;

pub(super) const STAND_IN: &[u8] = b"the fat binary comes later";

/// The alignment of the section header table.
const TABLE_ALIGNMENT: usize = 8;

type Header = elf::FileHeader64<LittleEndian>;
type Section = elf::SectionHeader64<LittleEndian>;

/// The fat binary that a host pass embeds, and the option that names it.
pub(super) struct Awaited<'a> {
    pub option: &'static str,
    pub file: &'a [u8],
}

impl Awaited<'_> {
    pub(super) fn replace_in(&self, words: &mut Words, stand_in: BString) {
        if self.option == EMBEDDED_OBJECT {
            words.remove_starting_with(&[EMBEDDED_OBJECT]);
            words.add([text::joined(EMBEDDED_OBJECT, stand_in)]);
        } else {
            words.set_value(self.option, stand_in);
        }
    }
}

/// The fat binary that a host pass needs, if any. Fails if it cannot be inserted into the output later.
pub(super) fn awaited_by(job: &Job) -> Result<Option<Awaited<'_>>, Fallback> {
    let named_by = |option| {
        job.values(option)
            .last()
            .map(|file| Awaited { option, file })
    };
    let embedded = match Vec::from_iter(job.joined_values(EMBEDDED_OBJECT))[..] {
        [file] => Some(Awaited {
            option: EMBEDDED_OBJECT,
            file,
        }),
        _ => None,
    };
    let awaited = FAT_BINARY_OPTIONS
        .into_iter()
        .find_map(named_by)
        .or(embedded);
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
        return (awaited.option == EMBEDDED_OBJECT)
            .then_some(None)
            .ok_or(Fallback::HostMustWait);
    }
    Ok(Some(awaited))
}

/// Replaces the stand-in with the fat binary. `None` if the stand-in is not alone in its section, or if
/// the object does not have LLVM's layout.
pub(super) fn insert(object: &[u8], fat_binary: &[u8]) -> Option<Vec<u8>> {
    let header = Header::parse(object).ok()?;
    let sections = header.section_headers(LittleEndian, object).ok()?;
    // The first header describes no section, and its size field may hold the number of sections.
    let contents = sections
        .iter()
        .skip(1)
        .map(|it| it.data(LittleEndian, object).ok());
    let mut contents: Vec<&[u8]> = [Some(&[][..])]
        .into_iter()
        .chain(contents)
        .collect::<Option<_>>()?;
    if lay_out(header, sections, &contents) != object {
        return None;
    }

    // Some clangs end the bytes with a NUL.
    let is_stand_in = |content: &&[u8]| matches!(content.strip_prefix(STAND_IN), Some([] | [0]));
    let index = contents.iter().position(is_stand_in)?;
    let content = [fat_binary, &contents[index][STAND_IN.len()..]].concat();
    contents[index] = &content;
    Some(lay_out(header, sections, &contents))
}

/// Writes the sections in their old order, each as early as its alignment allows, and then their table.
fn lay_out(header: &Header, sections: &[Section], contents: &[&[u8]]) -> Vec<u8> {
    let (mut header, mut table) = (*header, sections.to_vec());
    let mut order: Vec<usize> = (1..table.len()).collect();
    order.sort_by_key(|&index| {
        (
            table[index].sh_offset(LittleEndian),
            !contents[index].is_empty(),
        )
    });

    let mut object = vec![0; size_of::<Header>()];
    for index in order {
        let (section, content) = (&mut table[index], contents[index]);
        // LLVM places a compressed section before it raises the section's alignment.
        let is_compressed = section.sh_flags(LittleEndian).contains(elf::SHF_COMPRESSED);
        let alignment = if is_compressed {
            1
        } else {
            section.sh_addralign(LittleEndian).max(1)
        };
        object.resize(object.len().next_multiple_of(alignment as usize), 0);
        section.sh_offset.set(LittleEndian, object.len() as u64);
        if !content.is_empty() {
            section.sh_size.set(LittleEndian, content.len() as u64);
        }
        object.extend(content);
    }
    object.resize(object.len().next_multiple_of(TABLE_ALIGNMENT), 0);
    header.e_shoff.set(LittleEndian, object.len() as u64);
    object.extend(pod::bytes_of_slice(&table));
    object[..size_of::<Header>()].copy_from_slice(pod::bytes_of(&header));
    object
}
