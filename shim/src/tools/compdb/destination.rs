//! The file that `-o` means, and how it is written.
#![allow(clippy::disallowed_methods)]

use std::{fs, io};

use crate::base::{Path, atomic, links};
use crate::machine::{Machine, NodeKind};

pub(super) const FILE_NAME: &str = "compile_commands.json";

/// The file to write, which need not exist yet. Symlinks are resolved, unless it is a pipe or a device.
pub(super) fn locate(machine: &dyn Machine, typed: &std::path::Path) -> io::Result<Path> {
    let mut output = Path::from_native(typed);
    if is_spelled_as_dir(machine, typed) || machine.is_dir(&output) {
        output = output.join(FILE_NAME);
    }
    // `/dev/stdout` may link to a pipe, which has no path to resolve to.
    if machine.kind(&output) == Some(NodeKind::Special) {
        return Ok(output);
    }
    let absolute = std::path::absolute(output.to_native())?;
    links::follow(&absolute, |_| false).map(Path::from_native)
}

pub(super) fn write(machine: &dyn Machine, target: &Path, content: &str) -> io::Result<()> {
    // An atomic write would replace a pipe or a device with a regular file.
    if machine.kind(target) == Some(NodeKind::Special) {
        return fs::write(target.to_native(), content);
    }
    let existing = fs::metadata(target.to_native()).ok();
    let permissions = existing.map(|metadata| metadata.permissions());
    atomic::write(&target.to_native(), content.as_bytes(), permissions)
}

fn is_spelled_as_dir(machine: &dyn Machine, typed: &std::path::Path) -> bool {
    let text = typed.as_os_str().as_encoded_bytes();
    let last_name = text.rsplit(|&byte| machine.os().is_separator(byte)).next();
    matches!(last_name, Some(b"" | b"." | b".."))
}
