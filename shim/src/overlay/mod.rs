//! `hipshim overlay` and `hipshim setup`: one whole ROCm root, made of links to the detected parts.
#![allow(clippy::disallowed_methods)]

mod access;
mod contents;
mod item;
mod lock;
mod loops;
mod manifest;
mod source;
pub mod team;
mod write;

use crate::backend::toolchain::PlannedOverlay;
use crate::base::overlay::MANIFEST;
use crate::base::{Diagnostic, Machine, Path, Probe, Result};
use crate::hip::root::own_version;
use crate::hip::version::Version;
use manifest::Manifest;
use source::Source;
use team::Team;

/// What an overlay has come to be.
pub struct Summary {
    pub dir: Path,
    pub entries: usize,
    pub version: Option<Version>,
    /// The HIP that it was made from.
    pub source: Path,
    /// What a member of the team types.
    pub activation: Option<String>,
    pub warnings: Vec<Diagnostic>,
}

/// Makes or refreshes an overlay. With no `team` given, it keeps the team's files that it has.
pub fn update(
    machine: &dyn Machine,
    probe: &dyn Probe,
    dir: &Path,
    team: Option<Team>,
) -> Result<Summary> {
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
        let in_prefix = |prefix: &Path| contents::LIBRARY_DIRS.map(|it| prefix.join(it));
        let planned = PlannedOverlay {
            dir: dir.clone(),
            library_dirs: prefixes.iter().flat_map(in_prefix).collect(),
        };
        contents = team.files(machine, probe, &planned, toolchain)?;
    }
    let contents = contents::gather(machine, toolchain, &prefixes, contents)?;
    loops::check(machine, &dir, &old, &contents)?;

    let source = Source::of(machine, toolchain, &prefixes)?;
    let new = Manifest::new(Some(source), team.clone());
    let entries = write::update(machine, &dir, new, contents)?;

    let mut warnings = Vec::new();
    #[cfg(unix)]
    warnings.extend(team.as_ref().and_then(Team::prepare_cache));
    Ok(Summary {
        warnings,
        activation: team.map(|team| team.activation(machine.os(), &dir)),
        dir,
        entries,
        version: install.version().cloned(),
        source: install.hip()?.root.path.clone(),
    })
}
