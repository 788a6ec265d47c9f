//! The members of an archive. Those of a thin one are files beside it.

use object::read::archive::{ArchiveFile, ArchiveMember};

use super::container::Format;
use super::error::{Error, Result};
use super::file::Input;
use super::headers::Headers;
use super::region::Region;
use crate::base::{Os, Path};

/// Calls `visit` with each member's name and contents. Without the archive's `path`, the members
/// of a thin one are left out.
pub(super) fn for_each_member(
    headers: &Headers,
    path: Option<&Path>,
    visit: &mut dyn FnMut(&[u8], Region) -> Result<()>,
) -> Result<()> {
    let archive = headers.check(ArchiveFile::parse(headers))?;
    for member in archive.members() {
        let member = headers.check(member)?;
        let visited = visit_member(headers.region(), path, &member, visit);
        visited.map_err(|error| Error::InMember(member.name().into(), error.into()))?;
    }
    Ok(())
}

/// Detects an archive that is cut off between two members, which only its symbol index reveals.
pub(super) fn require_whole(headers: &Headers) -> Result<()> {
    let archive = headers.check(ArchiveFile::parse(headers))?;
    let mut index = headers
        .check(archive.symbols())?
        .into_iter()
        .flatten()
        .flatten();
    if index.any(|symbol| symbol.offset().0 >= headers.region().size()) {
        return Err(Error::Truncated("the archive"));
    }
    Ok(())
}

fn visit_member(
    archive: Region,
    path: Option<&Path>,
    member: &ArchiveMember,
    visit: &mut dyn FnMut(&[u8], Region) -> Result<()>,
) -> Result<()> {
    if !member.is_thin() {
        let (offset, size) = member.file_range();
        return visit(member.name(), archive.slice("the file", offset, size)?);
    }
    let Some(path) = path else {
        return Ok(());
    };
    let member_path = Path::new(Os::NATIVE, member.name()).within(&path.parent());
    match Input::open(&member_path)? {
        Some(input) => visit(member.name(), input.region()),
        None => Ok(()),
    }
}

/// Visits the file, or the members of an archive.
pub(crate) fn for_each_object(
    file: Region,
    path: Option<&Path>,
    visit: &mut dyn FnMut(&Headers) -> Result<()>,
) -> Result<()> {
    let headers = Headers::read(file)?;
    if Format::of(&headers)? != Format::Archive {
        return visit(&headers);
    }
    for_each_member(&headers, path, &mut |_, member| {
        visit(&Headers::read(member)?)
    })
}
