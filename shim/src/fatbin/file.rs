//! The one place in this layer that touches the file system.
#![allow(clippy::disallowed_methods)]

use std::fs::{self, File};
use std::io;

use super::error::Result;
use super::region::{Region, Source};
use crate::base::Path;

/// An open regular file.
pub(crate) struct Input {
    file: File,
    size: u64,
}

impl Input {
    /// `None` for a directory, pipe or device. Those are not opened: merely opening a pipe wakes its
    /// writer, whose data the real reader would then miss.
    pub(crate) fn open(path: &Path) -> Result<Option<Self>> {
        let path = path.to_native();
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Ok(None);
        }
        Ok(Some(Self {
            file: File::open(path)?,
            size: metadata.len(),
        }))
    }

    pub(crate) fn region(&self) -> Region<'_> {
        Region::whole(self, self.size)
    }
}

impl Source for Input {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        Ok(read_exact_at(&self.file, offset, buffer)?)
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(mut file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    io::Read::read_exact(&mut file, buffer)
}
