//! The new offload driver's format: images, each with a table of keys and values.
//!
//! From version 3 on, everything after the header may be one compressed stream.

use bstr::ByteSlice;

use super::contents::{Compression, Method};
use super::error::{Error, Result};
use super::region::{Fields, Region};
use super::triple::{after_amd_triple, checked_target};
use super::unpacked::{UnpackBudget, Unpacked};

pub(super) const MAGIC: &[u8] = b"\x10\xFF\x10\xAD";

const PART: &str = "an offload binary";
const LONGEST_HEADER: u64 = 40;
const ZSTD_MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";

/// How much is read for the tables, which precede the images. It is enough for two hundred images.
const TABLES_LIMIT: u64 = 32 << 10;

/// LLVM renumbered its offload kinds in release 21.
pub(crate) const HIP_KINDS: [u16; 2] = [3, 4];
/// None, OpenMP, CUDA and SYCL.
const OTHER_KINDS: [u16; 4] = [0, 1, 2, 8];

/// What one binary says of its HIP images.
pub(super) struct Listing {
    /// Each one's target and size.
    pub images: Vec<(String, u64)>,
    pub compression: Option<Compression>,
    /// The binary's size in its file.
    pub size: u64,
}

/// How much of a compressed binary is unpacked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnpackExtent {
    Tables,
    /// All of it, which shows any damage.
    End,
}

/// Reads the binary at the start of the region.
pub(super) fn read(
    region: Region,
    extent: UnpackExtent,
    budget: &mut UnpackBudget,
) -> Result<Listing> {
    let header = Header::read(region)?;
    let binary = region.slice(PART, 0, header.size)?;
    let (tables, compression) = match header.unpacked_size {
        None => (binary.read_start(TABLES_LIMIT)?, None),
        Some(size) => {
            let stream = binary.after(LONGEST_HEADER);
            let method = method_of(stream)?;
            let unpacked = Unpacked::open(method, stream, size - LONGEST_HEADER, budget)?;
            // Offsets are measured from the start of the header.
            let mut tables = binary.read_start(LONGEST_HEADER)?;
            tables.extend(unpacked.region().read_start(TABLES_LIMIT)?);
            if extent == UnpackExtent::End {
                unpacked.finish()?;
            }
            let compression = Compression {
                method,
                header_version: header.version as u16,
            };
            (tables, Some(compression))
        }
    };
    let reader = Tables {
        header: &header,
        bytes: &tables,
    };
    Ok(Listing {
        images: reader.hip_images()?,
        compression,
        size: header.size,
    })
}

fn method_of(stream: Region) -> Result<Method> {
    let is_zstd = stream.starts_with(ZSTD_MAGIC)?;
    Ok(if is_zstd { Method::Zstd } else { Method::Zlib })
}

struct Header {
    version: u32,
    size: u64,
    entries_offset: u64,
    entry_count: u64,
    /// The unpacked size, including the header. `None` unless the binary is compressed.
    unpacked_size: Option<u64>,
}

impl Header {
    fn read(region: Region) -> Result<Self> {
        let bytes = region.read_start(LONGEST_HEADER)?;
        let mut fields = Fields::new(PART, &bytes);
        let _magic = fields.u32()?;
        let version = fields.u32()?;
        let size = fields.u64()?;
        let entries_offset = fields.u64()?;
        let (entry_count, unpacked_size) = match version {
            // In version 1 the next field is the size of the only entry, not a count.
            1 => (1, 0),
            2 => (fields.u64()?, 0),
            3 => (fields.u64()?, fields.u64()?),
            _ => {
                return Err(Error::UnknownVersion {
                    format: PART,
                    version,
                });
            }
        };
        let header = Self {
            version,
            size,
            entries_offset,
            entry_count,
            unpacked_size: (unpacked_size > 0).then_some(unpacked_size),
        };
        let plain_size = header.plain_size();
        if size.min(plain_size) <= LONGEST_HEADER || plain_size <= entries_offset {
            return Err(Error::Truncated(PART));
        }
        Ok(header)
    }

    fn plain_size(&self) -> u64 {
        self.unpacked_size.unwrap_or(self.size)
    }
}

/// The start of a binary, unpacked.
struct Tables<'t> {
    header: &'t Header,
    bytes: &'t [u8],
}

impl<'t> Tables<'t> {
    fn hip_images(&self) -> Result<Vec<(String, u64)>> {
        let mut fields = self.fields_at(self.header.entries_offset)?;
        let mut images = Vec::new();
        for _ in 0..self.header.entry_count {
            images.extend(self.hip_image(&mut fields)?);
        }
        Ok(images)
    }

    fn hip_image(&self, fields: &mut Fields) -> Result<Option<(String, u64)>> {
        let _image_kind = fields.u16()?;
        let offload_kind = fields.u16()?;
        let _flags = fields.u32()?;
        let strings = (fields.u64()?, fields.u64()?);
        let offset = fields.u64()?;
        let size = fields.u64()?;
        if OTHER_KINDS.contains(&offload_kind) || size == 0 {
            return Ok(None);
        }
        if !HIP_KINDS.contains(&offload_kind) {
            let kind = offload_kind.to_string();
            return Err(Error::unknown("device code of the kind", kind.as_bytes()));
        }
        if after_amd_triple(self.value(strings, b"triple")?)?.is_none() {
            return Ok(None);
        }
        if offset.saturating_add(size) > self.header.plain_size() {
            return Err(Error::Truncated(PART));
        }
        Ok(Some((checked_target(self.value(strings, b"arch")?)?, size)))
    }

    /// Empty if the key is missing.
    fn value(&self, (offset, count): (u64, u64), key: &[u8]) -> Result<&'t [u8]> {
        let mut pairs = self.fields_at(offset)?;
        for _ in 0..count {
            let key_offset = pairs.u64()?;
            let value_offset = pairs.u64()?;
            let has_size = self.header.version >= 2;
            let value_size = has_size.then(|| pairs.u64()).transpose()?;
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
        let mut fields = Fields::new(PART, self.bytes);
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
