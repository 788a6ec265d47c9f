//! A code object's kernels, from the MessagePack in its ELF notes.

use object::LittleEndian;
use object::elf;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::container::Elf;
use super::error::{Error, Result};
use super::headers::Headers;
use super::region::{Fields, Region};
use super::{messagepack, triple};

const PART: &str = "a code object's metadata";
const NOTE_OWNER: &[u8] = b"AMDGPU\0";
const METADATA_NOTE: u32 = 32;
const NOTE_HEADER_SIZE: u64 = 12;
const KERNELS_KEY: &str = "amdhsa.kernels";

/// Enough for the map's header, its first key and the array's header.
const COUNT_READ_SIZE: u64 = 64;

/// What one kernel takes from the GPU. Sizes are in bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Kernel {
    #[serde(rename(deserialize = ".name"))]
    #[serde(skip_serializing_if = "String::is_empty")]
    pub symbol: String,
    #[serde(default, rename(deserialize = ".vgpr_count"))]
    pub vgprs: u64,
    #[serde(default, rename(deserialize = ".agpr_count"))]
    pub agprs: u64,
    #[serde(default, rename(deserialize = ".sgpr_count"))]
    pub sgprs: u64,
    #[serde(default, rename(deserialize = ".vgpr_spill_count"))]
    pub vgpr_spills: u64,
    #[serde(default, rename(deserialize = ".sgpr_spill_count"))]
    pub sgpr_spills: u64,
    /// For each work-group.
    #[serde(default, rename(deserialize = ".group_segment_fixed_size"))]
    pub lds: u64,
    /// For each work-item.
    #[serde(default, rename(deserialize = ".private_segment_fixed_size"))]
    pub scratch: u64,
    /// Whether recursion or an indirect call may take more scratch.
    #[serde(default, rename(deserialize = ".uses_dynamic_stack"))]
    pub dynamic_stack: bool,
    #[serde(default, rename(deserialize = ".wavefront_size"))]
    pub wavefront_size: u64,
    #[serde(default, rename(deserialize = ".max_flat_workgroup_size"))]
    pub max_workgroup_size: u64,
    /// In waves per SIMD. Neither this nor `code_size` comes from the metadata.
    #[serde(skip)]
    pub occupancy: Option<u64>,
    /// Without the functions that it calls.
    #[serde(skip)]
    pub code_size: Option<u64>,
}

#[derive(Deserialize)]
struct Document {
    #[serde(default, rename = "amdhsa.kernels")]
    kernels: Vec<Kernel>,
    #[serde(default, rename = "amdhsa.target")]
    target: String,
    #[serde(default, rename = "amdhsa.printf")]
    printf_formats: Option<IgnoredAny>,
}

/// The target ID, which versions from 4 on state.
pub(super) fn target(code_object: &Headers) -> Result<Option<String>> {
    let mut stated = String::new();
    for_each_document(code_object, |document| {
        stated = parse(document)?.target;
        Ok(())
    })?;
    if stated.is_empty() {
        return Ok(None);
    }
    triple::target_after_triple(stated.as_bytes())
}

pub(super) fn kernels(code_object: &Headers) -> Result<Vec<Kernel>> {
    let mut kernels = Vec::new();
    for_each_document(code_object, |document| {
        kernels.extend(parse(document)?.kernels);
        Ok(())
    })?;
    Ok(kernels)
}

/// Far quicker than listing the kernels, since metadata makes up a tenth of a large library.
pub(super) fn kernel_count(code_object: &Headers) -> Result<u64> {
    let mut total = 0;
    for_each_document(code_object, |document| {
        total += match leading_count(&document.read_start(COUNT_READ_SIZE)?) {
            Some(count) if count <= document.size() => count,
            _ => parse(document)?.kernels.len() as u64,
        };
        Ok(())
    })?;
    Ok(total)
}

/// How many kernels the runtime does not find. It merges the notes, and drops one that has printf
/// formats if an earlier one had some.
pub(super) fn dropped_kernel_count(code_object: &Headers) -> Result<u64> {
    let mut note_count = 0;
    for_each_document(code_object, |_| {
        note_count += 1;
        Ok(())
    })?;
    if note_count < 2 {
        return Ok(0);
    }
    let mut counts_with_formats = Vec::new();
    for_each_document(code_object, |document| {
        let document = parse(document)?;
        let count = document.kernels.len() as u64;
        counts_with_formats.extend(document.printf_formats.map(|_| count));
        Ok(())
    })?;
    Ok(counts_with_formats.iter().skip(1).sum())
}

/// The length of the kernels' array, if it comes first, as it does with LLVM's sorted keys.
fn leading_count(mut start: &[u8]) -> Option<u64> {
    let key_count = rmp::decode::read_map_len(&mut start).ok()?;
    let (key, mut rest) = rmp::decode::read_str_from_slice(start).ok()?;
    let count = rmp::decode::read_array_len(&mut rest).ok()?;
    (key_count > 0 && key == KERNELS_KEY).then_some(count.into())
}

fn parse(document: Region) -> Result<Document> {
    let bytes = document.read(PART, 0, document.size())?;
    messagepack::parse(PART, &bytes)
}

/// A code object that was linked from several objects has a note from each.
fn for_each_document(
    code_object: &Headers,
    mut visit: impl FnMut(Region) -> Result<()>,
) -> Result<()> {
    let mut unread = code_object.region().size();
    for (offset, size) in note_ranges(code_object)? {
        let mut rest = code_object.region().slice(PART, offset, size)?;
        let overlap = || Error::damaged("a code object's notes overlap");
        unread = unread.checked_sub(size).ok_or_else(overlap)?;
        while rest.size() >= NOTE_HEADER_SIZE {
            let note = Note::read(rest)?;
            if note.is_metadata {
                visit(note.contents)?;
            }
            rest = rest.after(note.size);
        }
    }
    Ok(())
}

/// Segments are preferred to sections: their table is at the start, so a compressed image need not be kept.
fn note_ranges(headers: &Headers) -> Result<Vec<(u64, u64)>> {
    let header = headers.check(Elf::parse(headers))?;
    let segments = headers.check(header.program_headers(LittleEndian, headers))?;
    if !segments.is_empty() {
        let notes = segments
            .iter()
            .filter(|it| it.p_type(LittleEndian) == elf::PT_NOTE);
        return Ok(notes.map(|note| note.file_range(LittleEndian)).collect());
    }
    let sections = headers.check(header.section_headers(LittleEndian, headers))?;
    let notes = sections
        .iter()
        .filter(|it| it.sh_type(LittleEndian) == elf::SHT_NOTE);
    Ok(notes.filter_map(|it| it.file_range(LittleEndian)).collect())
}

/// One ELF note. We parse notes ourselves, since `object` would read the contents of all of them.
struct Note<'a> {
    is_metadata: bool,
    contents: Region<'a>,
    size: u64,
}

impl<'a> Note<'a> {
    fn read(region: Region<'a>) -> Result<Self> {
        let start = region.read_start(NOTE_HEADER_SIZE + NOTE_OWNER.len() as u64)?;
        let mut fields = Fields::new(PART, &start);
        let owner_size = u64::from(fields.u32()?);
        let contents_size = u64::from(fields.u32()?);
        let kind = fields.u32()?;
        let is_amds = fields.bytes(owner_size).is_ok_and(|it| it == NOTE_OWNER);
        let contents_offset = NOTE_HEADER_SIZE + owner_size.next_multiple_of(4);
        Ok(Self {
            is_metadata: is_amds && kind == METADATA_NOTE,
            contents: region.slice(PART, contents_offset, contents_size)?,
            size: contents_offset + contents_size.next_multiple_of(4),
        })
    }
}
