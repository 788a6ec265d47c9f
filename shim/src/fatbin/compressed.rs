//! A compressed offload bundle: a header of version 1, 2 or 3, then one zlib or zstd stream.

use super::contents::{Compression, Method};
use super::error::{Error, Result};
use super::region::{Fields, Region};
use super::unpacked::{UnpackBudget, Unpacked};

pub(super) const MAGIC: &[u8] = b"CCOB";

const LONGEST_HEADER: u64 = 32;
const PART: &str = "a compressed bundle";

pub(super) struct Header {
    pub compression: Compression,
    size: u64,
    /// The packed size, including the header. Version 1 does not state it.
    packed_size: Option<u64>,
    unpacked_size: u64,
}

impl Header {
    pub(super) fn read(region: Region) -> Result<Self> {
        let bytes = region.read_start(LONGEST_HEADER)?;
        let mut fields = Fields::new(PART, &bytes);
        let _magic = fields.u32()?;
        let header_version = fields.u16()?;
        let method = fields.u16()?;
        let (packed_size, unpacked_size) = match header_version {
            1 => (None, fields.u32()?.into()),
            2 => (Some(fields.u32()?.into()), fields.u32()?.into()),
            3 => (Some(fields.u64()?), fields.u64()?),
            other => {
                return Err(Error::UnknownVersion {
                    format: PART,
                    version: other.into(),
                });
            }
        };
        let _hash = fields.u64()?;
        let method = match method {
            0 => Method::Zlib,
            1 => Method::Zstd,
            other => return Err(Error::damaged(format!("{other} is no compression method"))),
        };
        Ok(Self {
            compression: Compression {
                method,
                header_version,
            },
            size: (bytes.len() - fields.remaining()) as u64,
            packed_size,
            unpacked_size,
        })
    }

    /// Opens the plain bundle inside the region that starts with this header.
    pub(super) fn unpack<'a>(
        &self,
        region: Region<'a>,
        budget: &mut UnpackBudget,
    ) -> Result<Unpacked<'a>> {
        Unpacked::open(
            self.compression.method,
            self.stream(region)?,
            self.unpacked_size,
            budget,
        )
    }

    /// Like `unpack`, but only as far as `end`.
    pub(super) fn unpack_start<'a>(
        &self,
        region: Region<'a>,
        end: u64,
        budget: &mut UnpackBudget,
    ) -> Result<Unpacked<'a>> {
        let sizes = (self.unpacked_size, end);
        Unpacked::open_start(self.compression.method, self.stream(region)?, sizes, budget)
    }

    fn stream<'a>(&self, region: Region<'a>) -> Result<Region<'a>> {
        let packed = region.slice(PART, 0, self.packed_size.unwrap_or(region.size()))?;
        Ok(packed.after(self.size))
    }

    /// The bundle's size in its file. `None` if the header states no size, or an impossible one.
    pub(super) fn stated_size(&self) -> Option<u64> {
        self.packed_size.filter(|size| *size > self.size)
    }

    /// The part of the bundle's size in its file that falls to this many unpacked bytes.
    pub(super) fn share_of(&self, total_size: u64, unpacked: u64) -> u64 {
        let share =
            u128::from(total_size) * u128::from(unpacked) / u128::from(self.unpacked_size.max(1));
        share as u64
    }

    /// The bundle's size in its file, given that of its stream.
    pub(super) fn total_size(&self, stream_size: u64) -> u64 {
        self.packed_size.unwrap_or(self.size + stream_size)
    }
}
