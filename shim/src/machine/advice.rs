//! Errors about a path that the user named, with the command that corrects the setting.

use super::origin::{Origin, Sourced};
use super::vars;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::os::Os;
use crate::base::path::Path;
use crate::machine::Machine;

/// How to take back the setting that a path came from.
pub(crate) fn withdraw(os: Os, origin: &Origin) -> String {
    match origin.first_cause() {
        Origin::Variable(name) => os.unset_command(name),
        Origin::Flag(name, source) => format!("remove {name} from {source}"),
        _ => "name another install with ROCM_PATH".to_owned(),
    }
}

/// How to point the setting that a path came from elsewhere.
pub(crate) fn redirect(os: Os, origin: &Origin, better: &Path) -> String {
    match origin.first_cause() {
        Origin::Variable(name) => os.set_command(name, better.text()),
        Origin::Flag(name, _) => format!("pass {name}={better}"),
        _ => os.set_command(vars::ROCM_PATH, better.text()),
    }
}

/// How to get a part that is missing. `packages` are Debian's.
pub(crate) fn install(os: Os, packages: &str) -> String {
    match os {
        Os::Windows => "install AMD's HIP SDK".to_owned(),
        Os::Linux => format!("install it (Debian: apt install {packages})"),
    }
}

/// Fails unless the directory that was named for a part exists.
pub(crate) fn require_dir(machine: &dyn Machine, part: &str, named: &Sourced) -> Result<()> {
    if machine.is_dir(&named.path) {
        return Ok(());
    }
    if !machine.exists(&named.path) {
        return Err(wrong_path(machine.os(), part, named, "does not exist"));
    }
    let dir = machine.resolved_or_same(&named.path).parent();
    let message = format!("cannot find {part}: {named} is not a directory");
    Err(Diagnostic::new(message).fix(redirect(machine.os(), &named.origin, &dir)))
}

/// The error for a named path that does not hold its part. `fault` continues the sentence.
pub(crate) fn wrong_path(os: Os, part: &str, named: &Sourced, fault: &str) -> Diagnostic {
    let withdrawal = withdraw(os, &named.origin);
    Diagnostic::new(format!("cannot find {part}: {named} {fault}")).fix(format!(
        "correct the path, or let hipshim search: {withdrawal}"
    ))
}
