//! `hipshim overlay` and `hipshim setup`: one whole ROCm root, made of links to the detected parts.
#![allow(clippy::disallowed_methods)]

mod contents;
mod item;
mod lock;
mod loops;
mod manifest;
mod source;
pub mod team;
mod write;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::overlay::MANIFEST;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::hip::root::own_version;
use crate::process::streams::print;
use manifest::Manifest;
use source::Source;
use team::Team;

/// Makes or refreshes an overlay. With no `team` given, it keeps the team's files that it has.
pub fn run(machine: &dyn Machine, probe: &dyn Probe, dir: &Path, team: Option<Team>) -> Result<()> {
    let dir = machine.absolute(dir);
    // In this order, since another run may be writing the manifest and then the version file.
    if own_version(machine, &dir).is_some() && !machine.is_file(&dir.join(MANIFEST)) {
        let error = Diagnostic::new(format!("'{dir}' is a HIP install, not an overlay"));
        return Err(error.fix("name a new directory"));
    }
    let old = Manifest::read(machine, &dir)?;
    let remembered = old.source(machine);
    let is_own_part = |path: &Path| old.is_part(machine, &dir, path);
    let (toolchain, prefixes) = source::detect(machine, remembered, &is_own_part)?;
    let (toolchain, install) = (&*toolchain, toolchain.install());

    let team = team.or(old.team.clone());
    let mut contents = contents::Contents::new();
    if let Some(team) = &team {
        contents = team.files(machine, probe, &dir, toolchain)?;
    }
    let contents = contents::gather(machine, toolchain, &prefixes, contents)?;
    loops::check(machine, &dir, &old, &contents)?;

    let source = Source::of(machine, toolchain, &prefixes)?;
    let new = Manifest::new(Some(source), team.clone());
    let count = write::update(machine, &dir, new, contents)?;

    let hip = match install.version() {
        Some(version) => format!("HIP {version}"),
        None => "HIP".to_owned(),
    };
    let source = &install.hip()?.root.path;
    print(format!(
        "{dir} is a ROCm root of {count} entries, with {hip} from {source}\n"
    ))?;
    if let Some(team) = &team {
        print(format!(
            "To use it: {}\n",
            team.activation(machine.os(), &dir)
        ))?;
    }
    Ok(())
}
