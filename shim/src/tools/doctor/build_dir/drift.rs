//! Compares what a compiler would use now with what CMake recorded.
//!
//! CMake caches the compiler's path, but hipshim chooses its install on every call. CMake does not
//! notice when the install changes, so it links old objects with new ones.

use super::compiler::{Compiler, Present};
use super::dir::BuildDir;
use crate::backend::vendor::Command;
use crate::base::{Diagnostic, Result};
use crate::machine::{Machine, Probe, vars};
use crate::tools::toolchain::record::{Change, Record};

pub(super) fn check(
    probe: &dyn Probe,
    build: &BuildDir,
    compiler: &Compiler,
) -> Option<Diagnostic> {
    let present = compiler.present.as_ref()?;
    let variable = compiler.role.variable();
    let changes = match changes(probe, compiler.record.as_ref(), present) {
        Ok(changes) if changes.is_empty() => return None,
        Ok(changes) => changes,
        Err(mut error) => {
            error.message = format!("{variable} cannot build now: {}", error.message);
            error.fix.get_or_insert_with(|| build.afresh(&[]));
            return Some(error);
        }
    };

    let afresh = build.afresh(&[]);
    let fix = match &changes[0].remedy {
        Some(remedy) if !present.is_pinned => {
            format!("restore the variables of that time, starting with: {remedy}; or {afresh}")
        }
        _ => afresh,
    };
    let message =
        format!("the environment no longer matches the one that {variable} was configured in");
    let notes = changes.into_iter().map(|change| change.note);
    Some(Diagnostic::new(message).notes(notes).fix(fix))
}

/// The first change is the likeliest cause of the others.
fn changes(probe: &dyn Probe, record: Option<&Record>, present: &Present) -> Result<Vec<Change>> {
    let machine: &dyn Machine = &present.machine;
    let empty = Record::default();
    let record = record.unwrap_or(&empty);
    // Compare the platforms first, since the build's flags may not parse for another vendor's compiler.
    let (then, now) = (record.platform, Command::bare(machine)?.platform());
    if let Some(then) = then.filter(|then| then.name != now.name) {
        return Ok(vec![Change {
            note: format!(
                "then HIP_PLATFORM was {}; now it is {}",
                then.name, now.name
            ),
            remedy: Some(
                machine
                    .os()
                    .set_command(vars::HIP_PLATFORM, then.name.as_bytes()),
            ),
        }]);
    }
    let changes = present.toolchain()?.changes_since(probe, record)?;
    // If a recorded directory is gone, the remaining ones would suggest an install that was never used.
    if let Some(lost) = record.include_dirs.iter().find(|dir| !machine.is_dir(dir)) {
        let note = format!("the include directory '{lost}' was used then, and is gone");
        return Ok(vec![Change { note, remedy: None }]);
    }
    Ok(changes)
}
