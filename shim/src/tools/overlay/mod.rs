//! `hipshim overlay` and `hipshim setup`: one whole ROCm root, made of links to the detected parts.
#![allow(clippy::disallowed_methods)]

mod access;
pub(super) mod audit;
mod changes;
mod contents;
mod item;
mod lock;
mod loops;
mod manifest;
mod module_tree;
mod prefixes;
mod refresh;
mod source;
pub(crate) mod team;
mod tree;
mod watch_list;
mod write;

use std::path::PathBuf;

use super::toolchain::{PlannedOverlay, Toolchain};
use crate::base::{Diagnostic, Path, Result};
use crate::hip::own_overlay::is_overlay;
use crate::hip::release;
use crate::hip::root::own_version;
use crate::hip::version::Version;
use crate::machine::overlay::WATCH_LIST;
use crate::machine::{Machine, Probe};
use changes::State;
use manifest::Manifest;
use prefixes::Changes;
use refresh::Wish;
use source::Source;
use team::Team;
use tree::{Contents, Placed};

/// The options that `overlay` and `setup` share.
#[derive(clap::Args)]
pub(crate) struct Options {
    /// The directory; it is made if need be
    #[arg(value_name = "DIR")]
    dir: PathBuf,
    /// Make an existing overlay from the install and compiler that this shell's variables name
    #[arg(long)]
    switch: bool,
    #[command(flatten)]
    changes: Changes,
}

/// The result of making or refreshing an overlay.
pub(crate) struct Summary {
    pub dir: Path,
    pub entries: usize,
    pub version: Option<Version>,
    /// The root of the HIP install that it was made from.
    pub source: Path,
    /// The further prefixes that it links in.
    pub prefixes: Vec<Path>,
    /// What is different from before.
    pub changes: Vec<String>,
    /// The command that activates the overlay.
    pub activation: Option<String>,
    pub warnings: Vec<Diagnostic>,
}

/// Makes or refreshes an overlay. With no `team` given, it keeps the team's files that it has.
pub(crate) fn update(
    machine: &dyn Machine,
    probe: &dyn Probe,
    options: &Options,
    team: Option<Team>,
) -> Result<Summary> {
    let dir = machine.absolute(&Path::from_native(&options.dir));
    // Check the version file first: a concurrent update writes the manifest before the version file.
    if own_version(machine, &dir).is_some() && !is_overlay(machine, &dir) {
        let error = Diagnostic::new(format!("'{dir}' is a HIP install, not an overlay"));
        return Err(error.fix("name a new directory"));
    }
    let old = Manifest::read(machine, &dir)?;
    let is_own_part = |path: &Path| old.is_part(machine, &dir, path);
    let is_a_sites = team.is_none() && old.team.iter().any(|it| it.module_tree(machine).is_some());
    let wish = match (options.switch, is_a_sites) {
        (true, _) => Wish::Switch,
        (false, true) => Wish::Keep,
        (false, false) => Wish::Unsaid,
    };
    let source = refresh::choose(machine, &dir, &old, wish)?;
    let (toolchain, install) = (&*source.toolchain, source.toolchain.install());
    source::check_one_release(machine, install)?;
    let mut loaded = prefixes::loaded(machine, &is_own_part);
    let is_refresh = team.is_none() && !options.switch && old.source(machine).is_some();
    let passed_over = match is_refresh || source.warning.is_some() {
        true => std::mem::take(&mut loaded),
        false => Vec::new(),
    };
    let prefixes = prefixes::choose(
        machine,
        install,
        &dir,
        &source.prefixes,
        &loaded,
        &options.changes,
        &is_own_part,
    )?;
    let team = team.map(|it| it.with_gpus(probe, toolchain)).transpose()?;
    let team = team.or(old.team.clone());

    let contents = plan(machine, probe, &dir, toolchain, &prefixes, team.as_ref())?;
    loops::check(machine, &dir, &old, &contents)?;
    let release = release::name(machine, install.hip()?, &prefixes);
    let module = team
        .as_ref()
        .map_or(Ok(None), |it| it.module(machine, &dir, release))?;
    module.iter().try_for_each(|it| it.check(machine, &dir))?;

    let new = Manifest::new(
        Some(Source::of(machine, toolchain, &prefixes)?),
        team.clone(),
    );
    let state = |manifest| State {
        manifest,
        version: own_version(machine, &dir),
    };
    let before = state(old.clone());
    let entries = write::update(machine, &dir, new, contents)?;
    let after = state(Manifest::read(machine, &dir)?);
    module.iter().try_for_each(|it| it.write())?;
    for tree in old.team.iter().filter_map(|it| it.module_tree(machine)) {
        module_tree::remove_others(machine, &tree, &dir, module.as_ref())?;
    }

    let mut warnings = Vec::from_iter(source.warning.clone());
    if source.warning.is_none() {
        warnings.extend(prefixes::not_gathered(machine, &passed_over, &prefixes));
    }
    warnings.extend(
        module
            .iter()
            .filter_map(|it| access::closed_to_others(&[&dir, &it.tree])),
    );
    warnings.extend(prefixes.iter().filter_map(|it| prefixes::gone(machine, it)));
    #[cfg(unix)]
    warnings.extend(team.as_ref().and_then(Team::prepare_cache));
    Ok(Summary {
        activation: team.map(|team| team.activation(machine.os(), &dir, module.as_ref())),
        changes: changes::between(machine, &before, &after),
        dir,
        entries,
        version: install.version().cloned(),
        source: install.hip()?.root.path.clone(),
        prefixes: prefixes
            .into_iter()
            .filter(|it| machine.is_dir(it))
            .collect(),
        warnings,
    })
}

fn plan(
    machine: &dyn Machine,
    probe: &dyn Probe,
    dir: &Path,
    toolchain: &dyn Toolchain,
    prefixes: &[Path],
    team: Option<&Team>,
) -> Result<Contents> {
    // Make the watch list first, so that the next compile notices any change to the install from here on.
    let watch_list = watch_list::of(machine, toolchain, prefixes)?;
    let mut own_files = Contents::from([(WATCH_LIST.to_owned(), Placed::Text(watch_list.into()))]);
    if let Some(team) = team {
        let in_prefix = |prefix: &Path| contents::LIBRARY_DIRS.map(|it| prefix.join(it));
        let planned = PlannedOverlay {
            dir: dir.clone(),
            prefixes: prefixes.to_vec(),
            library_dirs: prefixes.iter().flat_map(in_prefix).collect(),
        };
        own_files.extend(team.files(machine, probe, &planned, toolchain)?);
    }
    contents::gather(machine, toolchain, prefixes, own_files)
}
