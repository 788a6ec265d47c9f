//! Brings an overlay directory up to date, touching only what its manifest says that we made.

use std::collections::BTreeMap;
use std::fs;

use super::access;
use super::item::{self, Item};
use super::lock::Lock;
use super::manifest::Manifest;
use super::tree::{Contents, Placed, ancestors};
use crate::base::{Diagnostic, Path, Result};
use crate::machine::{Machine, overlay};

/// An overlay as it is on disk.
struct Existing<'a> {
    dir: &'a Path,
    manifest: Manifest,
}

/// Returns the number of entries. Every conflict is found before anything is changed.
pub(super) fn update(
    machine: &dyn Machine,
    dir: &Path,
    mut new: Manifest,
    contents: Contents,
) -> Result<usize> {
    let wanted = load(machine, contents)?;
    for (place, item) in &wanted {
        new.add(place, item.state());
    }
    fs::create_dir_all(dir.to_native()).map_err(|error| Diagnostic::cannot("make", dir, error))?;
    access::extend_from(dir);
    let _lock = Lock::take(dir).map_err(|error| Diagnostic::cannot("write in", dir, error))?;

    let manifest = Manifest::read(machine, dir)?;
    let existing = Existing { dir, manifest };
    for place in wanted.keys() {
        existing.check_place_is_free(place)?;
    }
    existing.check_dirs_are_free(overlay::MANIFEST)?;
    item::check_links_work(dir)?;

    new.with_entries_of(&existing.manifest).write(dir)?;
    for place in existing.manifest.places() {
        if !wanted.contains_key(place) {
            existing.remove_if_ours(place)?;
        }
    }
    for (place, item) in &wanted {
        item.write_if_changed(&dir.join(place))?;
    }
    new.write(dir)?;
    Ok(wanted.len())
}

impl Existing<'_> {
    fn is_ours(&self, place: &str) -> bool {
        let found = Item::on_disk(&self.dir.join(place));
        found.is_some_and(|item| self.manifest.has(place, &item.state()))
    }

    /// What is at a place, if we did not put it there.
    fn foreign(&self, place: &str) -> Option<fs::Metadata> {
        let metadata = fs::symlink_metadata(self.dir.join(place).to_native()).ok()?;
        (!self.is_ours(place)).then_some(metadata)
    }

    fn check_place_is_free(&self, place: &str) -> Result<()> {
        self.check_dirs_are_free(place)?;
        // A file behind one of our links is no obstacle, since that link will be removed.
        let is_behind_our_link = ancestors(place).any(|outer| self.is_ours(outer));
        if !is_behind_our_link && self.foreign(place).is_some() && !self.holds_only_ours(place) {
            return Err(self.in_the_way(place));
        }
        Ok(())
    }

    /// Whether a place is a directory that goes away once our entries in it are removed.
    fn holds_only_ours(&self, place: &str) -> bool {
        let native = self.dir.join(place).to_native();
        let (false, Ok(entries)) = (native.is_symlink(), fs::read_dir(&native)) else {
            return false;
        };
        let inner_place = |entry: fs::DirEntry| format!("{place}/{}", entry.file_name().display());
        let inner: Vec<String> = entries.flatten().map(inner_place).collect();
        !inner.is_empty()
            && inner
                .iter()
                .all(|it| self.is_ours(it) || self.holds_only_ours(it))
    }

    fn check_dirs_are_free(&self, place: &str) -> Result<()> {
        // Stop at one of our links: whatever is behind it belongs to the install.
        for outer in ancestors(place).take_while(|outer| !self.is_ours(outer)) {
            if self.foreign(outer).is_some_and(|found| !found.is_dir()) {
                return Err(self.in_the_way(outer));
            }
        }
        Ok(())
    }

    fn in_the_way(&self, place: &str) -> Diagnostic {
        let path = self.dir.join(place);
        let message = format!("'{path}' is in the way, and hipshim did not make it");
        Diagnostic::new(message)
            .note("nothing was changed")
            .fix("move it away, or name a new directory")
    }

    fn remove_if_ours(&self, place: &str) -> Result<()> {
        let native = |place: &str| self.dir.join(place).to_native();
        let is_behind_link = ancestors(place).any(|outer| native(outer).is_symlink());
        if is_behind_link || !self.is_ours(place) {
            return Ok(());
        }
        item::remove(&self.dir.join(place))?;
        for outer in ancestors(place).rev() {
            // Fails, as it should, on a directory that still holds something.
            let _ = fs::remove_dir(native(outer));
        }
        Ok(())
    }
}

fn load(machine: &dyn Machine, contents: Contents) -> Result<BTreeMap<String, Item>> {
    let mut items = BTreeMap::new();
    for (place, entry) in contents {
        let item = match entry {
            Placed::Text(text) => Item::Text(text.into()),
            Placed::Script(text) => Item::Program(text.into()),
            Placed::Copy(source) => fs::read(source.to_native())
                .map(Item::Program)
                .map_err(|error| Diagnostic::cannot("read", &source, error))?,
            Placed::Link(target) => Item::Link(target),
            Placed::Alias(other) => {
                let up = "../".repeat(ancestors(&place).count());
                Item::Link(machine.path("").join(up + &other))
            }
        };
        items.insert(place, item);
    }
    Ok(items)
}
