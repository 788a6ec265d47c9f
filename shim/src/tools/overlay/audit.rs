//! Compares an overlay with its whole install. That is too slow to do on every compile.

use super::contents;
use super::manifest::Manifest;
use super::source::toolchain_for;
use super::tree::{Contents, Placed};
use crate::base::{Diagnostic, Path};
use crate::hip::watch::out_of_date;
use crate::machine::Machine;

/// `None` if a refresh would change no link, or the directory is no overlay.
pub(crate) fn check(machine: &dyn Machine, dir: &Path) -> Option<Diagnostic> {
    let manifest = match Manifest::read(machine, dir) {
        Ok(manifest) => manifest,
        Err(error) => return Some(error),
    };
    // A missing `target.lst` is no fault, since a compile finds the install's list by itself.
    let is_missing = |place: &str| place != "bin/target.lst" && !machine.exists(&dir.join(place));
    let lost = manifest.places().find(|place| is_missing(place));
    let lost = lost.map(|place| format!("its '{place}' leads nowhere"));
    let gained = || {
        let source = manifest.source(machine)?;
        let toolchain = toolchain_for(machine, source.request(machine)).ok()?;
        let prefixes = source.prefixes(machine);
        let wanted = contents::gather(machine, &*toolchain, &prefixes, Contents::new()).ok()?;
        wanted.into_iter().find_map(|(place, entry)| match entry {
            Placed::Link(target) if is_missing(&place) => Some(format!("it lacks '{target}'")),
            _ => None,
        })
    };
    Some(out_of_date(machine, dir).note(lost.or_else(gained)?))
}
