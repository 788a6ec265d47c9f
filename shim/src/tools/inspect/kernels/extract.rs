//! Writes the chosen code objects into a directory.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::reading::{Found, Notes, Reader};
use crate::base::{Diagnostic, Path, Result};
use crate::fatbin::code::Depth;

/// The longest that each part of a file name may be, so that the whole name suits any file system.
const LONGEST_PART: usize = 64;

/// `report` is told of each new file.
pub(crate) fn write(
    reader: &Reader,
    paths: &[Path],
    dir: &Path,
    report: &(dyn Fn(&Path) -> Result<()> + Sync),
) -> Result<Notes> {
    let count = AtomicUsize::new(0);
    let mut notes = reader.read(paths, Depth::KeepBytes, &|found| {
        fs::create_dir_all(dir.to_native())
            .map_err(|error| Diagnostic::cannot("make", dir, error))?;
        let file = dir.join(file_name(&found, count.fetch_add(1, Ordering::Relaxed) + 1));
        write_new(&file, &found.bytes)?;
        report(&file)
    })?;
    // A code object may have variables but no kernels, and writing it still counts as success.
    notes.why_nothing.take_if(|_| count.into_inner() > 0);
    Ok(notes)
}

fn write_new(file: &Path, bytes: &[u8]) -> Result<()> {
    let cannot_write = |error: io::Error| Diagnostic::cannot("write", file, error);
    // `create_new` follows no symlink, not even a dangling one.
    let mut output = File::create_new(file.to_native()).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => cannot_write(error).fix("name an empty or new directory"),
        _ => cannot_write(error),
    })?;
    output.write_all(bytes).map_err(|error| {
        let _ = fs::remove_file(file.to_native());
        cannot_write(error)
    })
}

/// Such as `libk.a-k.o-2-gfx90a_xnack+.co`. The number keeps equal names apart.
fn file_name(found: &Found, number: usize) -> String {
    let mut parts = vec![plain(&found.file.name())];
    parts.extend(found.member.as_ref().map(|it| plain(it)));
    parts.push(number.to_string());
    parts.push(plain(found.target.to_string().as_bytes()));
    parts.join("-") + ".co"
}

/// The end of `name`, with `_` for any byte that could be a separator or that Windows forbids.
fn plain(name: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b".+-".contains(byte);
    let end = &name[name.len().saturating_sub(LONGEST_PART)..];
    end.iter()
        .map(|it| if is_plain(it) { char::from(*it) } else { '_' })
        .collect()
}
