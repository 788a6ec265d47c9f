//! An overlay's entries by their places (relative paths), and how two claims to one place are settled.

use std::collections::BTreeMap;

use bstr::BString;

use super::prefixes::how_to_drop;
use crate::base::{Diagnostic, Path, Result};
use crate::hip::share::Share;
use crate::machine::Machine;

/// Entries by their place in the overlay, written with `/`.
pub(super) type Contents = BTreeMap<String, Placed>;

/// What a place is to hold.
pub(super) enum Placed {
    Link(Path),
    /// A link to another place of the overlay.
    Alias(String),
    /// Our programs are copied: tools that resolve `hipcc` must arrive in the overlay.
    Copy(Path),
    Text(BString),
    Script(&'static str),
}

/// A prefix whose entries are linked.
pub(super) struct Prefix {
    pub path: Path,
    pub share: Share,
    /// True unless the prefix is a root of the install. Its directories are merged with those of
    /// other prefixes.
    pub is_gathered: bool,
}

/// The contents, while they are put together.
pub(super) struct Tree<'a> {
    pub machine: &'a dyn Machine,
    contents: Contents,
    /// The prefix that first offered each place.
    origins: BTreeMap<String, Path>,
    /// The first file that two prefixes have offered.
    clash: Option<Diagnostic>,
}

impl Prefix {
    pub(super) fn root(machine: &dyn Machine, path: &Path) -> Self {
        Self {
            path: path.clone(),
            share: Share::of(machine, path),
            is_gathered: false,
        }
    }
}

impl<'a> Tree<'a> {
    pub(super) fn new(machine: &'a dyn Machine, contents: Contents) -> Self {
        Self {
            machine,
            contents,
            origins: BTreeMap::new(),
            clash: None,
        }
    }

    pub(super) fn finish(self) -> Result<Contents> {
        self.clash.map_or(Ok(self.contents), Err)
    }

    /// The first to claim a place keeps it. Nothing is placed inside a link, since that would write
    /// into the install itself.
    pub(super) fn add(&mut self, place: &str, entry: Placed) {
        if self.is_free(place) {
            self.contents.insert(place.to_owned(), entry);
        }
    }

    pub(super) fn link(&mut self, place: &str, target: &Path) {
        if self.machine.exists(target) {
            self.add(place, Placed::Link(self.machine.absolute(target)));
        }
    }

    /// Links an entry of a prefix.
    pub(super) fn offer(&mut self, place: &str, target: &Path, prefix: &Prefix) {
        if !self.machine.exists(target) {
            return;
        }
        if self.is_free(place) {
            return self.claim(place, target, &prefix.path);
        }
        let Some(first) = self
            .origins
            .get(place)
            .cloned()
            .filter(|_| prefix.is_gathered)
        else {
            return;
        };
        if let Some(Placed::Link(theirs)) = self.contents.get(place) {
            let theirs = theirs.clone();
            if first == prefix.path || self.machine.same_file(&theirs, target) {
                return;
            }
            if !self.machine.is_dir(&theirs) || !self.machine.is_dir(target) {
                return self.note_clash(place, &first, &prefix.path);
            }
            self.open_up(place, &theirs, &first);
        }
        for name in utf8_names(self.machine, target) {
            self.offer(&format!("{place}/{name}"), &target.join(name), prefix);
        }
    }

    fn is_free(&self, place: &str) -> bool {
        let is_taken = ancestors(place)
            .chain([place])
            .any(|it| self.contents.contains_key(it));
        let inside = format!("{place}/");
        let next = self.contents.range(inside.clone()..).next();
        !is_taken && !next.is_some_and(|(other, _)| other.starts_with(&inside))
    }

    fn claim(&mut self, place: &str, target: &Path, prefix: &Path) {
        self.link(place, target);
        self.origins.insert(place.to_owned(), prefix.clone());
    }

    /// Replaces a link to a directory with a link to each of the directory's entries.
    fn open_up(&mut self, place: &str, dir: &Path, prefix: &Path) {
        self.contents.remove(place);
        for name in utf8_names(self.machine, dir) {
            self.claim(&format!("{place}/{name}"), &dir.join(name), prefix);
        }
    }

    fn note_clash(&mut self, place: &str, first: &Path, second: &Path) {
        // Many packages have a `share/doc/LICENSE`, and no build reads it.
        if place.starts_with("share/") && !place.contains("/cmake/") {
            return;
        }
        let fix = format!(
            "keep one: unload the other's module, or {}",
            how_to_drop(self.machine, second)
        );
        let clash = Diagnostic::new(format!("two prefixes offer '{place}'"))
            .notes([first, second].map(|it| format!("it is in '{it}'")))
            .note("nothing was changed");
        self.clash.get_or_insert(clash.fix(fix));
    }
}

/// The directories above a place, from the outermost.
pub(super) fn ancestors(place: &str) -> impl DoubleEndedIterator<Item = &str> {
    place.match_indices('/').map(|(end, _)| &place[..end])
}

/// Leaves out names that are not UTF-8, since the manifest stores paths as JSON strings.
pub(super) fn utf8_names(machine: &dyn Machine, dir: &Path) -> Vec<String> {
    let names = machine.sorted_list(dir).into_iter();
    names.filter_map(|name| name.try_into().ok()).collect()
}
