//! Brings an overlay folder up to date, touching only what its manifest says that we made.

use std::collections::BTreeMap;
use std::{fs, path};

use super::contents::{Contents, Entry, ancestors};
use super::item::{self, Item};
use super::manifest::Manifest;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::hip::layout::OVERLAY_MANIFEST;

/// An overlay as it is on disk.
struct Existing<'a> {
    folder: &'a Path,
    manifest: Manifest,
}

/// Returns the number of entries. Every conflict is found before anything is changed.
pub fn update(machine: &dyn Machine, folder: &Path, contents: Contents) -> Result<usize> {
    let manifest = Manifest::read(machine, folder)?;
    let existing = Existing { folder, manifest };
    let wanted = load(machine, folder, contents)?;
    for place in wanted.keys() {
        existing.check_place_is_free(place)?;
    }
    existing.check_folders_are_free(OVERLAY_MANIFEST)?;

    fs::create_dir_all(folder.to_native())
        .map_err(|error| Diagnostic::cannot("make", folder, error))?;
    item::check_links_work(folder)?;
    let mut during = existing.manifest.clone();
    let mut after = Manifest::empty();
    for (place, item) in &wanted {
        let state = item.state();
        during.add(place, state.clone());
        after.add(place, state);
    }

    during.write(folder)?;
    for place in existing.manifest.places() {
        if !wanted.contains_key(place) {
            existing.remove_if_ours(place)?;
        }
    }
    for (place, item) in &wanted {
        let path = folder.join(place);
        if Item::on_disk(&path).map(|found| found.state()) != Some(item.state()) {
            item.write(&path)
                .map_err(|error| Diagnostic::cannot("write", &path, error))?;
        }
    }
    after.write(folder)?;
    Ok(wanted.len())
}

impl Existing<'_> {
    fn is_ours(&self, place: &str) -> bool {
        let found = Item::on_disk(&self.folder.join(place));
        found.is_some_and(|item| self.manifest.has(place, &item.state()))
    }

    /// What is at a place, if we did not put it there.
    fn foreign(&self, place: &str) -> Option<fs::Metadata> {
        let metadata = fs::symlink_metadata(self.folder.join(place).to_native()).ok()?;
        (!self.is_ours(place)).then_some(metadata)
    }

    fn check_place_is_free(&self, place: &str) -> Result<()> {
        self.check_folders_are_free(place)?;
        // What is seen through a link of ours goes away with that link.
        let is_behind_our_link = ancestors(place).any(|outer| self.is_ours(outer));
        if !is_behind_our_link && self.foreign(place).is_some() {
            return Err(self.in_the_way(place));
        }
        Ok(())
    }

    fn check_folders_are_free(&self, place: &str) -> Result<()> {
        for outer in ancestors(place) {
            if self.foreign(outer).is_some_and(|found| !found.is_dir()) {
                return Err(self.in_the_way(outer));
            }
        }
        Ok(())
    }

    fn in_the_way(&self, place: &str) -> Diagnostic {
        let path = self.folder.join(place);
        let message = format!("'{path}' is in the way, and hipshim did not make it");
        Diagnostic::new(message)
            .note("nothing was changed")
            .fix("move it away, or name a new folder")
    }

    fn remove_if_ours(&self, place: &str) -> Result<()> {
        let native = |place: &str| self.folder.join(place).to_native();
        let is_behind_link = ancestors(place).any(|outer| native(outer).is_symlink());
        if is_behind_link || !self.is_ours(place) {
            return Ok(());
        }
        item::remove(&native(place))
            .map_err(|error| Diagnostic::cannot("remove", self.folder.join(place), error))?;
        for outer in ancestors(place).rev() {
            // Fails, as it should, on a folder that still holds something.
            let _ = fs::remove_dir(native(outer));
        }
        Ok(())
    }
}

fn load(
    machine: &dyn Machine,
    folder: &Path,
    contents: Contents,
) -> Result<BTreeMap<String, Item>> {
    let mut items = BTreeMap::new();
    for (place, entry) in contents {
        if place.starts_with("share/hipshim") {
            continue;
        }
        let item = match entry {
            Entry::Text(text) => Item::text(text),
            Entry::Copy(source) => Item::copy_of(&source)
                .map_err(|error| Diagnostic::cannot("read", &source, error))?,
            Entry::Link(target) => match leave_overlay(machine, folder, target) {
                Some(target) => Item::Link(target),
                None => continue,
            },
        };
        items.insert(place, item);
    }
    Ok(items)
}

/// An overlay that is refreshed by its own programs has detected itself, and its links lead to the
/// real parts. `None` for something that lives in the overlay itself.
fn leave_overlay(machine: &dyn Machine, folder: &Path, target: Path) -> Option<Path> {
    let native = target.to_native();
    let is_overlay = |outer: &&path::Path| machine.same_file(&Path::from_native(outer), folder);
    let Some(root) = native.ancestors().find(is_overlay) else {
        return Some(target);
    };
    let inside = native.ancestors().take_while(|inner| *inner != root);
    let outermost_link = inside.filter(|inner| inner.is_symlink()).last()?;
    let rest = native.strip_prefix(outermost_link).ok()?;
    let destination = fs::read_link(outermost_link).ok()?;
    Some(Path::from_native(destination.join(rest)))
}
