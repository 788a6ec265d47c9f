//! An id for a HIP source that is the same in any build directory.
//!
//! Clang hashes the real path and the arguments into its `-cuid`, and so undoes a prefix map. With
//! the directory left out, files of one name in two directories would share an id, and could not be linked
//! together. So their text, and that of their headers in the mapped directories, is hashed as well.

use std::cmp::Reverse;

use bstr::{BString, ByteSlice};
use xxhash_rust::xxh3::Xxh3;

use super::invocation::Invocation;
use crate::base::Path;
use crate::clang::directives::HeaderName;
use crate::clang::includes::{IncludeWalk, SearchPath};
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::{Arg, Name, Query};
use crate::machine::Machine;

const PREFIX_MAPS: &[Name] = &[
    opt::ffile_prefix_map_EQ,
    opt::fdebug_prefix_map_EQ,
    opt::fmacro_prefix_map_EQ,
];

/// `None` unless the command maps a prefix and leaves the id to clang. One `-cuid` holds for all
/// sources, so a command with several gets none.
pub(super) fn for_mapped_source(machine: &dyn Machine, call: &Invocation) -> Option<u128> {
    let args = call.seen();
    if !args.has_any(PREFIX_MAPS) || args.has_any(&[opt::cuid_EQ, opt::fuse_cuid_EQ]) {
        return None;
    }
    let mut sources = call.inputs.iter().filter(|it| it.language.is_hip());
    let (Some(source), None) = (sources.next(), sources.next()) else {
        return None;
    };
    let path = machine.path(call.file(source));
    if source.language != Language::Hip || !call.compiles_hip() || !machine.is_file(&path) {
        return None;
    }

    let maps = Maps::of(machine, args);
    let mut hasher = Xxh3::new();
    for word in call.args.iter().flat_map(|arg| &arg.words) {
        add(&mut hasher, &maps.apply(&word.text));
    }
    add(&mut hasher, &maps.apply(machine.absolute(&path).text()));
    add_texts(machine, &mut hasher, &maps, args, path);
    Some(hasher.digest128())
}

/// The command's prefix maps as (old, new) pairs, with the longest old prefix first.
struct Maps(Vec<(BString, BString)>);

impl Maps {
    fn of(machine: &dyn Machine, args: &[Arg]) -> Self {
        let mut pairs: Vec<(BString, BString)> = Vec::new();
        for arg in args.iter().filter(|arg| arg.is_any(PREFIX_MAPS)) {
            let Some((old, new)) = arg.value().split_once_str("=") else {
                continue;
            };
            pairs.push((old.into(), new.into()));
            // `$PWD` may contain a symbolic link, but the current directory that the system reports does not.
            let old = machine.path(old);
            let resolved = machine.resolve(&old).filter(|_| old.is_absolute());
            pairs.extend(resolved.map(|dir| (dir.to_word(), new.into())));
        }
        pairs.retain(|(old, _)| !old.is_empty());
        pairs.sort_by_key(|(old, _)| Reverse(old.len()));
        pairs.dedup();
        Self(pairs)
    }

    /// Replaces the prefixes anywhere in the text, since a path may follow an option's name.
    fn apply(&self, text: &[u8]) -> Vec<u8> {
        let replace = |text: Vec<u8>, (old, new): &(BString, BString)| text.replace(old, new);
        self.0.iter().fold(text.to_vec(), replace)
    }

    fn cover(&self, file: &Path) -> bool {
        !file.is_absolute() || self.0.iter().any(|(old, _)| file.text().starts_with(old))
    }
}

fn add_texts(machine: &dyn Machine, hasher: &mut Xxh3, maps: &Maps, args: &[Arg], source: Path) {
    let search_path = SearchPath::of(machine, args);
    let mut files = vec![source];
    files.extend(args.paths(machine, opt::include));
    let follow = |header: HeaderName, includer: &Path| {
        search_path
            .find(machine, header, includer)
            .filter(|it| maps.cover(it))
    };
    IncludeWalk::default().run(machine, files, follow, |file| add(hasher, &file.bytes));
}

fn add(hasher: &mut Xxh3, bytes: &[u8]) {
    hasher.update(&bytes.len().to_le_bytes());
    hasher.update(bytes);
}
