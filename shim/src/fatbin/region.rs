//! A range of bytes that is read on demand. Every offset that a file states is checked here.

use super::error::{Error, Result, require_within};

/// The most that is held in memory for any one part of a file.
pub(super) const READ_LIMIT: u64 = 256 << 20;

const PADDING_STEP: u64 = 8192;

/// No linker aligns anything that far.
const PADDING_LIMIT: u64 = 16 << 20;

/// A file, bytes in memory, or the output of a decompressor.
pub(super) trait Source {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()>;

    /// Says that nothing before the offset will be read again.
    fn release_before(&self, _offset: u64) -> Result<()> {
        Ok(())
    }
}

impl Source for Vec<u8> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let rest = usize::try_from(offset).ok().and_then(|at| self.get(at..));
        let bytes = rest.and_then(|rest| rest.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or(Error::Truncated("the data"))?);
        Ok(())
    }
}

/// A part of a source. In its methods, `part` names what is asked for, for the error.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    source: &'a dyn Source,
    start: u64,
    size: u64,
}

impl<'a> Region<'a> {
    pub(super) fn whole(source: &'a dyn Source, size: u64) -> Self {
        Self {
            source,
            start: 0,
            size,
        }
    }

    pub(crate) fn of_bytes(bytes: &'a Vec<u8>) -> Self {
        Self::whole(bytes, bytes.len() as u64)
    }

    pub(crate) fn size(self) -> u64 {
        self.size
    }

    /// Where it begins in its source.
    pub(super) fn start(self) -> u64 {
        self.start
    }

    pub(super) fn end(self) -> u64 {
        self.start + self.size
    }

    pub(crate) fn slice(self, part: &'static str, offset: u64, size: u64) -> Result<Self> {
        if offset.checked_add(size).is_none_or(|end| end > self.size) {
            return Err(Error::Truncated(part));
        }
        Ok(Self {
            source: self.source,
            start: self.start + offset,
            size,
        })
    }

    /// What follows the offset, which may be nothing.
    pub(crate) fn after(self, offset: u64) -> Self {
        let offset = offset.min(self.size);
        Self {
            source: self.source,
            start: self.start + offset,
            size: self.size - offset,
        }
    }

    pub(crate) fn read(self, part: &'static str, offset: u64, size: u64) -> Result<Vec<u8>> {
        let wanted = self.slice(part, offset, size)?;
        require_within(part, size, READ_LIMIT)?;
        let mut bytes = vec![0; size as usize];
        wanted.fill(part, &mut bytes)?;
        Ok(bytes)
    }

    /// Fills the buffer from the start of the region.
    pub(super) fn fill(self, part: &'static str, buffer: &mut [u8]) -> Result<()> {
        self.slice(part, 0, buffer.len() as u64)?;
        self.source.read_at(self.start, buffer)
    }

    /// The first `limit` bytes, or all if there are fewer.
    pub(crate) fn read_start(self, limit: u64) -> Result<Vec<u8>> {
        self.read("the data", 0, limit.min(self.size))
    }

    pub(crate) fn starts_with(self, magic: &[u8]) -> Result<bool> {
        Ok(self.read_start(magic.len() as u64)? == magic)
    }

    /// Says that nothing before this region will be read again.
    pub(super) fn release_earlier(self) -> Result<()> {
        self.source.release_before(self.start)
    }

    /// Without the zeros at its start, which a linker puts between the pieces of a section.
    pub(super) fn without_padding(mut self) -> Result<Self> {
        let start = self.start;
        while self.size > 0 {
            require_within("a run of zeros", self.start - start, PADDING_LIMIT)?;
            let bytes = self.read_start(PADDING_STEP)?;
            if let Some(zeros) = bytes.iter().position(|&byte| byte != 0) {
                return Ok(self.after(zeros as u64));
            }
            self = self.after(PADDING_STEP);
        }
        Ok(self)
    }
}

/// The little-endian fields of a header, taken in order.
pub(crate) struct Fields<'a> {
    part: &'static str,
    rest: &'a [u8],
}

impl<'a> Fields<'a> {
    pub(crate) fn new(part: &'static str, bytes: &'a [u8]) -> Self {
        Self { part, rest: bytes }
    }

    pub(super) fn remaining(&self) -> usize {
        self.rest.len()
    }

    pub(crate) fn bytes(&mut self, count: u64) -> Result<&'a [u8]> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        let taken = self.rest.split_off(..count);
        taken.ok_or(Error::Truncated(self.part))
    }

    pub(crate) fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub(crate) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(crate) fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N as u64)?);
        Ok(array)
    }
}
