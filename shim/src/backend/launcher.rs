//! The program that `HIP_CLANG_LAUNCHER` puts in front of the compiler.

use crate::base::{Diagnostic, Path, Result};
use crate::machine::{Machine, vars};

pub(super) fn find(machine: &dyn Machine) -> Result<Option<Path>> {
    let Some(named) = &machine.settings().launcher else {
        return Ok(None);
    };
    let text = named.path.text();
    let is_path = text.iter().any(|&byte| machine.os().is_separator(byte));
    let found = if is_path {
        Some(named.path.clone()).filter(|path| machine.is_program(path))
    } else {
        machine.find_program(text)
    };
    if found.is_some() {
        return Ok(found);
    }
    let unset = machine.os().unset_command(vars::HIP_CLANG_LAUNCHER);
    Err(Diagnostic::new(format!("cannot find the launcher {named}"))
        .note("it must be one program, by its path or its name on PATH, with no arguments")
        .fix(format!("correct it, or {unset}")))
}
