//! Removes a checkout's location from paths, so that another checkout gets the same digest.

use bstr::{BString, ByteSlice};
use indexmap::IndexSet;

use crate::base::Path;
use crate::machine::Machine;

/// The current directory and its ancestors within the cache's base directories, each with its placeholder.
pub(super) struct Checkout {
    /// The innermost first.
    dirs: Vec<(BString, String)>,
    is_below_base: bool,
}

impl Checkout {
    pub(super) fn new(machine: &dyn Machine, base_dirs: &[Path]) -> Self {
        let is_below_base =
            |dir: &Path| base_dirs.iter().any(|it| dir.text().starts_with(it.text()));
        let parent = |dir: &Path| Some(dir.parent()).filter(|it| it != dir && is_below_base(it));
        // Clang spells the current directory as the shell does.
        let spellings = [machine.settings().shell_dir.clone(), machine.current_dir()];
        let is_current = |dir: &Path| machine.same_file(dir, &machine.path("."));
        let mut dirs = Vec::new();
        for current in spellings.into_iter().flatten().filter(is_current) {
            let outward = std::iter::successors(Some(current), parent).enumerate();
            dirs.extend(outward.map(|(up, dir)| (dir.to_word(), format!("<{up} up>"))));
        }
        dirs.extend(base_dirs.iter().map(|it| (it.to_word(), "<base>".into())));
        dirs.retain(|(dir, _)| dir != "/");
        Self {
            dirs,
            is_below_base: !base_dirs.is_empty(),
        }
    }

    /// Replaces the directories with their placeholders. If a directory does reach the object, as
    /// through a macro, the preprocessed text still shows it.
    pub(super) fn word(&self, word: &[u8]) -> Vec<u8> {
        let replace = |word: Vec<u8>, (dir, name): &(BString, String)| word.replace(dir, name);
        self.dirs.iter().fold(word.to_vec(), replace)
    }

    /// Passes a preprocessed text to `take` in pieces. Only the `names` of the files that were read are
    /// rewritten, in line markers and in `__FILE__`, since the cache would rewrite only those.
    pub(super) fn text(&self, text: &[u8], names: &IndexSet<&[u8]>, mut take: impl FnMut(&[u8])) {
        if !self.is_below_base {
            return take(text);
        }
        for piece in text.split_str("\"") {
            match names.contains(piece) {
                true => take(&self.word(piece)),
                false => take(piece),
            }
            take(b"\"");
        }
    }
}
