//! The new offload driver's format: images, each with a table of keys and values.

use bstr::ByteSlice;

use super::bundle::{Entry, Table, after_amd_triple, checked_target};
use super::error::{Error, Result};
use super::region::{Fields, Region};

pub const MAGIC: &[u8] = b"\x10\xFF\x10\xAD";

const PART: &str = "an offload binary";

/// Everything but the images comes first, and is far smaller than this.
const TABLES_LIMIT: u64 = 16 << 10;

/// LLVM renumbered its offload kinds in release 21.
const HIP_KINDS: [u16; 2] = [3, 4];

/// Reads the binary at the start of the region.
pub fn read(region: Region<'_>) -> Result<Table<'_>> {
    let tables = region.read_start(TABLES_LIMIT)?;
    let mut header = Fields::new(PART, &tables);
    let _magic = header.u32()?;
    let version = header.u32()?;
    let size = header.u64()?;
    let entries_offset = header.u64()?;
    let entry_count = match version {
        // Here the field is the size of the only entry.
        1 => 1,
        2 => header.u64()?,
        _ => {
            return Err(Error::UnknownVersion {
                format: PART,
                version,
            });
        }
    };
    if size <= entries_offset {
        return Err(Error::Truncated(PART));
    }

    let binary = Binary {
        region: region.slice(PART, 0, size)?,
        tables: &tables,
        version,
    };
    let mut fields = binary.fields_at(entries_offset)?;
    let mut entries = Vec::new();
    for _ in 0..entry_count {
        entries.extend(binary.hip_entry(&mut fields)?);
    }
    Ok(Table { entries, size })
}

struct Binary<'a, 't> {
    region: Region<'a>,
    tables: &'t [u8],
    version: u32,
}

impl<'a, 't> Binary<'a, 't> {
    fn hip_entry(&self, fields: &mut Fields) -> Result<Option<Entry<'a>>> {
        let _image_kind = fields.u16()?;
        let offload_kind = fields.u16()?;
        let _flags = fields.u32()?;
        let strings = (fields.u64()?, fields.u64()?);
        let image_offset = fields.u64()?;
        let image_size = fields.u64()?;
        if !HIP_KINDS.contains(&offload_kind) || image_size == 0 {
            return Ok(None);
        }
        if after_amd_triple(self.value(strings, b"triple")?).is_none() {
            return Ok(None);
        }
        Ok(Some(Entry {
            target: checked_target(self.value(strings, b"arch")?)?,
            code: self.region.slice(PART, image_offset, image_size)?,
        }))
    }

    /// Empty if the key is missing.
    fn value(&self, (offset, count): (u64, u64), key: &[u8]) -> Result<&'t [u8]> {
        let mut pairs = self.fields_at(offset)?;
        for _ in 0..count {
            let key_offset = pairs.u64()?;
            let value_offset = pairs.u64()?;
            let value_size = (self.version >= 2).then(|| pairs.u64()).transpose()?;
            if self.string_at(key_offset)? != key {
                continue;
            }
            return match value_size {
                Some(size) => self.fields_at(value_offset)?.bytes(size),
                None => self.string_at(value_offset),
            };
        }
        Ok(b"")
    }

    fn fields_at(&self, offset: u64) -> Result<Fields<'t>> {
        let mut fields = Fields::new(PART, self.tables);
        fields.bytes(offset)?;
        Ok(fields)
    }

    fn string_at(&self, offset: u64) -> Result<&'t [u8]> {
        let mut fields = self.fields_at(offset)?;
        let rest = fields.bytes(fields.remaining() as u64)?;
        let (string, _) = rest.split_once_str("\0").ok_or(Error::Truncated(PART))?;
        Ok(string)
    }
}
