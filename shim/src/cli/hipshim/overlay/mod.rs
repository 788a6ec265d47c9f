//! `hipshim overlay`: one ordinary ROCm root, made of links to the detected parts.
#![allow(clippy::disallowed_methods)]

mod contents;
mod item;
mod manifest;
mod write;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::cli::stages;
use crate::hip::layout::OVERLAY_MANIFEST;
use crate::hip::root::own_version;
use crate::process::streams::print;

pub fn run(machine: &dyn Machine, folder: &Path) -> Result<()> {
    let folder = machine.absolute(folder);
    let is_overlay = machine.is_file(&folder.join(OVERLAY_MANIFEST));
    if !is_overlay && own_version(machine, &folder).is_some() {
        let error = Diagnostic::new(format!("'{folder}' is a HIP install, not an overlay"));
        return Err(error.fix("name a new folder"));
    }
    let install = stages::default_install(machine)?;
    let count = write::update(machine, &folder, contents::gather(machine, &install)?)?;

    let hip = match install.version() {
        Some(version) => format!("HIP {version}"),
        None => "HIP".to_owned(),
    };
    let source = &install.hip()?.root.path;
    print(format!(
        "{folder} is a ROCm root of {count} entries, with {hip} from {source}\n"
    ))
}
