//! Lets the `object` crate read a region's headers, with as few reads as will do.
//!
//! An object has its headers at its two ends. So a small one takes one read, and most others two.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use bstr::ByteSlice;
use object::read::{ReadCache, ReadCacheOps, ReadRef};

use super::error::{Error, Result, require_within};
use super::region::{READ_LIMIT, Region};

/// Copying this much costs about as much as another system call.
const WINDOW: u64 = 8192;
const HEAD_OF_LARGE_FILE: u64 = 512;
const LONGEST_NAME: u64 = 4096;
const PART: &str = "a table of headers";

/// The parts of a region that have been read. They are kept, since `object` borrows them.
pub(crate) struct Headers<'a> {
    region: Region<'a>,
    head: Vec<u8>,
    tail: OnceCell<Vec<u8>>,
    middle: ReadCache<Cursor<'a>>,
    /// `object` drops the cause of a failed read, so it is kept here.
    failure: Cell<Option<Error>>,
}

impl<'a> Headers<'a> {
    pub(crate) fn read(region: Region<'a>) -> Result<Self> {
        let is_small = region.size() <= WINDOW;
        let head_size = if is_small { WINDOW } else { HEAD_OF_LARGE_FILE };
        Ok(Self {
            region,
            head: region.read_start(head_size)?,
            tail: OnceCell::new(),
            middle: ReadCache::new(Cursor { region, offset: 0 }),
            failure: Cell::new(None),
        })
    }

    pub(crate) fn region(&self) -> Region<'a> {
        self.region
    }

    /// Enough of the start to hold any format's magic number.
    pub(super) fn head(&self) -> &[u8] {
        &self.head
    }

    /// The last few kilobytes.
    pub(super) fn tail(&self) -> Result<&[u8]> {
        if self.head.len() as u64 == self.region.size() {
            return Ok(&self.head);
        }
        if let Some(tail) = self.tail.get() {
            return Ok(tail);
        }
        let tail = self.region.after(self.tail_offset()).read_start(WINDOW)?;
        Ok(self.tail.get_or_init(|| tail))
    }

    /// Gives an error of `object` its real cause.
    pub(crate) fn check<T>(&self, parsed: object::Result<T>) -> Result<T> {
        let failure = self.failure.take();
        parsed.map_err(|error| failure.unwrap_or_else(|| Error::damaged(error)))
    }

    fn tail_offset(&self) -> u64 {
        self.region.size().saturating_sub(WINDOW)
    }

    fn bytes(&self, offset: u64, size: u64) -> Result<&[u8]> {
        self.region.slice(PART, offset, size)?;
        require_within(PART, size, READ_LIMIT)?;
        if offset + size <= self.head.len() as u64 {
            return Ok(&self.head[offset as usize..][..size as usize]);
        }
        if let Some(offset) = offset.checked_sub(self.tail_offset()) {
            return Ok(&self.tail()?[offset as usize..][..size as usize]);
        }
        let bytes = self.middle.read_bytes_at(offset, size);
        bytes.map_err(|()| Error::damaged(format!("{PART} cannot be read")))
    }
}

type Read<T> = std::result::Result<T, ()>;

impl<'data> ReadRef<'data> for &'data Headers<'_> {
    fn len(self) -> Read<u64> {
        Ok(self.region.size())
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> Read<&'data [u8]> {
        let bytes = self.bytes(offset, size);
        bytes.map_err(|error| self.failure.set(Some(error)))
    }

    fn read_bytes_at_until(self, range: Range<u64>, delimiter: u8) -> Read<&'data [u8]> {
        let size = range.end.saturating_sub(range.start).min(LONGEST_NAME);
        let bytes = self.read_bytes_at(range.start, size)?;
        let end = bytes.find_byte(delimiter).ok_or(())?;
        Ok(&bytes[..end])
    }
}

struct Cursor<'a> {
    region: Region<'a>,
    offset: u64,
}

impl ReadCacheOps for Cursor<'_> {
    fn len(&mut self) -> Read<u64> {
        Ok(self.region.size())
    }

    fn seek(&mut self, offset: u64) -> Read<u64> {
        self.offset = offset;
        Ok(offset)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Read<usize> {
        self.read_exact(buffer)?;
        Ok(buffer.len())
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> Read<()> {
        let rest = self.region.after(self.offset);
        self.offset += buffer.len() as u64;
        rest.fill(PART, buffer).map_err(drop)
    }
}
