//! Refuses an overlay whose links would lead back into itself.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, PathBuf};

use super::contents::{Contents, Entry};
use super::manifest::Manifest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;

/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// A source may lie inside the overlay's directory, but not behind any place that we write or remove.
pub fn check(machine: &dyn Machine, dir: &Path, old: &Manifest, contents: &Contents) -> Result<()> {
    let Some(real_dir) = machine.resolve(dir) else {
        return Ok(());
    };
    let places = old.places().chain(contents.keys().map(String::as_str));
    let ours: BTreeSet<PathBuf> = places.map(|it| real_dir.join(it).to_native()).collect();
    for entry in contents.values() {
        if let Entry::Link(target) = entry
            && let Some(place) = first_passed(target.to_native(), &ours)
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

/// Follows a path name by name, as the system would, up to the first of some places.
fn first_passed(mut rest: PathBuf, places: &BTreeSet<PathBuf>) -> Option<PathBuf> {
    let mut reached = PathBuf::new();
    let mut links = 0;
    while links <= MAX_LINKS {
        let mut components = rest.components();
        match components.next()? {
            Component::CurDir => {}
            Component::ParentDir => drop(reached.pop()),
            name => reached.push(name),
        }
        rest = components.as_path().to_owned();
        if places.contains(&reached) {
            return Some(reached);
        }
        if let Ok(destination) = fs::read_link(&reached) {
            reached.pop();
            rest = destination.join(rest);
            links += 1;
        }
    }
    None
}
