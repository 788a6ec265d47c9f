//! All the device code of any file, a kpack archive too.

use super::kpack::archive::Archive;
use crate::base::Path;
use crate::fatbin::code::{Code, Depth};
use crate::fatbin::contents::{Bundle, FileKind};
use crate::fatbin::error::Result;
use crate::fatbin::region::Region;

pub(crate) fn scan(
    file: Region,
    path: Option<&Path>,
    depth: Depth,
    take: &mut dyn FnMut(Bundle<Code>),
) -> Result<FileKind> {
    let kind = crate::fatbin::scan::scan(file, path, depth, take)?;
    if kind == FileKind::KpackArchive {
        Archive::read(file)?.scan(file, depth, take)?;
    }
    Ok(kind)
}
