//! All the device code of any file, a kpack archive too.

use super::kpack::archive::Archive;
use crate::base::Path;
use crate::fatbin::code::{Code, Reading};
use crate::fatbin::contents::{Bundle, FileKind};
use crate::fatbin::error::Result;
use crate::fatbin::region::Region;

pub(crate) fn scan<'a>(
    file: Region,
    path: Option<&Path>,
    reading: impl Into<Reading<'a>>,
    take: &mut dyn FnMut(Bundle<Code>),
) -> Result<FileKind> {
    let reading = reading.into();
    let kind = crate::fatbin::scan::scan(file, path, reading, take)?;
    if kind == FileKind::KpackArchive {
        Archive::read(file)?.scan(file, reading, take)?;
    }
    Ok(kind)
}
