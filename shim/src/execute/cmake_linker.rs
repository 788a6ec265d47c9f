//! Adds a link to the commands that nvcc shows. CMake links with the first word of the last command
//! that has nvcc's library directories.
#![allow(clippy::disallowed_methods)]

use std::{fs, io};

use bstr::{BString, ByteSlice};

use crate::base::quoting::quote_posix;
use crate::base::{Diagnostic, Result};
use crate::machine::Machine;

/// It is written where CMake runs its trial, and lasts as long as the build directory.
const SCRIPT: &str = "hipshim-link";

/// Empty unless nvcc has shown its directories. CMake takes the runtime's kind from this line too.
pub fn line(machine: &dyn Machine, command: &[BString], messages: &[u8]) -> Result<Vec<u8>> {
    let Some(dirs) = messages
        .lines()
        .rev()
        .find_map(|it| it.strip_prefix(b"#$ LIBRARIES="))
    else {
        return Ok(Vec::new());
    };
    let is_static = messages.contains_str(" -lcudart_static ");
    let runtime = if is_static {
        " -lcudart_static\n"
    } else {
        " -lcudart\n"
    };
    let program = quote_posix(&as_one_word(machine, command)?);
    Ok([b"#$ ", &program[..], b" ", dirs, runtime.as_bytes()].concat())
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
