//! `hipshim overlay`: one ordinary ROCm root, made of links to the detected parts.

mod contents;
mod write;

use std::collections::BTreeMap;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::hip::layout::OVERLAY_MANIFEST;
use crate::hip::root as hip;
use crate::process::streams::print;

/// Entries by their place in the overlay, written with `/`.
type Contents = BTreeMap<String, Entry>;

enum Entry {
    Link(Path),
    /// Our programs are copied: tools that resolve `hipcc` must arrive in the overlay.
    Copy(Path),
    Text(String),
}

pub fn run(machine: &dyn Machine, folder: &Path) -> Result<()> {
    let folder = machine.absolute(folder);
    if !machine.is_file(&folder.join(OVERLAY_MANIFEST))
        && hip::own_version(machine, &folder).is_some()
    {
        return Err(
            Diagnostic::new(format!("'{folder}' is a HIP install, not an overlay"))
                .fix("name a new folder"),
        );
    }
    let install = crate::cli::stages::default_install(machine)?;
    let count = write::update(machine, &folder, contents::gather(machine, &install)?)?;
    let version = install
        .version()
        .map_or(String::new(), |version| format!(" {version}"));
    print(format!(
        "{folder} is a ROCm root of {count} entries, with HIP{version} from {}\n",
        install.hip()?.root.path
    ))
}
