//! Refuses an overlay whose links would lead back into itself.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::manifest::Manifest;
use super::tree::{Contents, Placed};
use crate::base::{Diagnostic, Path, Result, links};
use crate::machine::Machine;

/// A link's target may be inside the overlay's directory, but must not pass through a path that we
/// write or remove.
pub(super) fn check(
    machine: &dyn Machine,
    dir: &Path,
    old: &Manifest,
    contents: &Contents,
) -> Result<()> {
    let Some(real_dir) = machine.resolve(dir) else {
        return Ok(());
    };
    let places = old.places().chain(contents.keys().map(String::as_str));
    let ours: BTreeSet<PathBuf> = places.map(|it| real_dir.join(it).to_native()).collect();
    for entry in contents.values() {
        if let Placed::Link(target) = entry
            && let Ok(place) = links::follow(&target.to_native(), |it| ours.contains(it))
            && ours.contains(&place)
        {
            let message = format!("cannot make the overlay '{dir}' from itself");
            return Err(Diagnostic::new(message)
                .note(format!("'{target}' leads through '{}'", place.display()))
                .note("nothing was changed")
                .fix("name the install that those links come from, with ROCM_PATH"));
        }
    }
    Ok(())
}
