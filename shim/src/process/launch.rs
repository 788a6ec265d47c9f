//! Runs the compiler. On Unix it replaces us, unless a file of ours has to be removed after it.

use std::io::{self, Write};

use bstr::BString;
use tempfile::TempPath;

use super::program::Program;
use super::scratch;
#[cfg(unix)]
use super::unix as native;
#[cfg(windows)]
use super::windows as native;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::path::Path;
use crate::base::quoting::Dialect;

/// Returns the exit code, if we are still here afterwards. When the system finds the arguments too
/// long, `expanded` gives them without response files, to be written to one of ours.
pub fn launch(
    program: &Program,
    arguments: &[BString],
    expanded: impl FnOnce() -> Vec<BString>,
) -> Result<i32> {
    let cannot_run = |error: io::Error| Diagnostic::cannot("run", program.name(), error);
    let direct = native::run_unless_too_long(program.command(arguments));
    if let Some(code) = direct.map_err(cannot_run)? {
        return Ok(code);
    }
    let prepare = || {
        let (file, arguments) = spill(&expanded())?;
        Ok((program.command(&arguments), file))
    };
    let (code, _) = native::run_with_files(prepare).map_err(cannot_run)?;
    Ok(code)
}

/// The same, for a program that reads no response file.
pub fn launch_as_is(program: &Program, arguments: &[BString]) -> Result<i32> {
    let outcome = native::run_unless_too_long(program.command(arguments));
    let code = outcome.map_err(|error| Diagnostic::cannot("run", program.name(), error))?;
    let cause = "the command is too long for this system";
    code.ok_or_else(|| Diagnostic::cannot("run", program.name(), cause))
}

/// Returns the exit code. A signal that ends the program ends us too.
pub fn run_and_wait(program: &Program, arguments: &[BString]) -> Result<i32> {
    let (code, ()) = run_keeping(program, arguments, ())?;
    Ok(code)
}

/// The same, with temporary files that are dropped before a signal ends us, and else come back.
pub fn run_keeping<Files>(
    program: &Program,
    arguments: &[BString],
    files: Files,
) -> Result<(i32, Files)> {
    let outcome = native::run_with_files(|| Ok((program.command(arguments), files)));
    outcome.map_err(|error| Diagnostic::cannot("run", program.name(), error))
}

/// Writes the arguments to a temporary response file, and returns the arguments that stand for it.
fn spill(words: &[BString]) -> io::Result<(TempPath, Vec<BString>)> {
    // Compiler caches read only the GNU dialect, so the other is kept for what GNU cannot express.
    let has_empty_word = words.iter().any(|word| word.is_empty());
    let dialect = if has_empty_word {
        Dialect::Windows
    } else {
        Dialect::Gnu
    };
    let content = bstr::join("\n", words.iter().map(|word| dialect.quote(word)));
    let explain = |error| io::Error::other(format!("the command needs a response file: {error}"));
    let mut file = scratch::file(".rsp").map_err(explain)?;
    file.write_all(&content).map_err(explain)?;

    let mut arguments: Vec<BString> = Vec::new();
    if has_empty_word {
        arguments.push("--rsp-quoting=windows".into());
    }
    arguments.push(Path::from_native(file.path()).after("@"));
    Ok((file.into_temp_path(), arguments))
}
