//! Tells CMake which program is to link. It takes one word, so a longer command needs a script.
#![allow(clippy::disallowed_methods)]

use std::{fs, io};

use bstr::BString;

use crate::base::quoting::quote_posix;
use crate::base::{Diagnostic, Result};
use crate::machine::Machine;
use crate::plan::CmakeLinker;

/// The script is written where CMake runs its trial compile, and lasts as long as the build directory.
const SCRIPT: &str = "hipshim-link";

/// The line that names the linker to CMake. It is printed after the main run's messages.
pub(super) fn line(
    machine: &dyn Machine,
    linker: &CmakeLinker,
    messages: &[u8],
) -> Result<Vec<u8>> {
    let program = quote_posix(&as_one_word(machine, &linker.command)?);
    Ok((linker.line)(messages, &program).unwrap_or_default())
}

fn as_one_word(machine: &dyn Machine, command: &[BString]) -> Result<BString> {
    if let [program] = command {
        return Ok(program.clone());
    }
    let script = machine.absolute(&machine.path(SCRIPT));
    let words = bstr::join(" ", command.iter().map(|it| quote_posix(it)));
    let text = [b"#!/bin/sh\nexec ", &words[..], b" \"$@\"\n"].concat();
    let written = write_program(&script.to_native(), &text);
    written.map_err(|error| Diagnostic::cannot("write", &script, error))?;
    Ok(script.to_word())
}

fn write_program(path: &std::path::Path, text: &[u8]) -> io::Result<()> {
    fs::write(path, text)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}
