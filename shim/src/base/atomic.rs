//! Writes a file through a rename, so that no reader sees half of it and a program that runs from
//! it is not disturbed.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::Path;

/// `fill` gets an empty file, with the permissions of any new one.
pub(crate) fn replace<T>(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<T>,
) -> io::Result<T> {
    let mut partial = tempfile::Builder::new()
        .prefix(".hipshim-")
        .make_in(path.with_file_name(""), |name| File::create_new(name))?;
    let filled = fill(partial.as_file_mut())?;
    partial.into_temp_path().persist(path)?;
    Ok(filled)
}

/// Like [`replace`], but creates the file's directory first.
pub(crate) fn write(
    path: &Path,
    content: &[u8],
    permissions: Option<Permissions>,
) -> io::Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    replace(path, |file| {
        file.write_all(content)?;
        permissions.map_or(Ok(()), |it| file.set_permissions(it))
    })
}
