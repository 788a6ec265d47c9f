//! Merges the groups' metadata notes into one, since some tools read only a code object's first note.

use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, elf, pod};
use serde_json::Value;

type Header = elf::FileHeader64<LittleEndian>;
type Section = elf::SectionHeader64<LittleEndian>;

const KERNELS: &str = "amdhsa.kernels";
const OWNER: &[u8] = b"AMDGPU";
const NT_AMDGPU_METADATA: u32 = 32;
const ALIGNMENT: usize = 4;

/// Works in place, since the merged note is shorter than the originals. `None` if the object has other notes.
pub(super) fn merge(object: &mut [u8]) -> Option<()> {
    let header = *Header::parse(&*object).ok()?;
    let sections = header.section_headers(LittleEndian, &*object).ok()?;
    let index = sections
        .iter()
        .position(|it| it.sh_type(LittleEndian) == elf::SHT_NOTE)?;
    let mut section = sections[index];
    let note = note_of(&merged_metadata(&section, object)?)?;

    let start = section.sh_offset(LittleEndian) as usize;
    let old_notes = &mut object[start..][..section.sh_size(LittleEndian) as usize];
    old_notes.fill(0);
    old_notes.get_mut(..note.len())?.copy_from_slice(&note);
    section.sh_size.set(LittleEndian, note.len() as u64);
    let place = header.e_shoff(LittleEndian) as usize + index * size_of::<Section>();
    object[place..][..size_of::<Section>()].copy_from_slice(pod::bytes_of(&section));
    Some(())
}

/// The notes must be identical except for their kernel lists.
fn merged_metadata(section: &Section, object: &[u8]) -> Option<Value> {
    let mut kernels = Vec::new();
    let mut metadata = None;
    for note in section.notes(LittleEndian, object).ok()?? {
        let note = note.ok().filter(|it| it.name() == OWNER)?;
        let mut own: Value = rmp_serde::from_slice(note.desc()).ok()?;
        kernels.append(own.get_mut(KERNELS)?.as_array_mut()?);
        (*metadata.get_or_insert_with(|| own.clone()) == own).then_some(())?;
    }
    let mut metadata = metadata?;
    metadata[KERNELS] = kernels.into();
    Some(metadata)
}

fn note_of(metadata: &Value) -> Option<Vec<u8>> {
    let content = rmp_serde::to_vec(metadata).ok()?;
    let name = [OWNER, b"\0"].concat();
    let header = [
        name.len().try_into().ok()?,
        content.len().try_into().ok()?,
        NT_AMDGPU_METADATA,
    ];
    let mut note = header.map(u32::to_le_bytes).concat();
    for part in [name, content] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(ALIGNMENT), 0);
    }
    Some(note)
}
