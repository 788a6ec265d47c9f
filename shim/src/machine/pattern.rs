//! Expands places such as `lib/llvm-*/bin` into paths. `*` stands for a version, and `TRIPLET` for
//! Debian's multiarch name.

use std::cmp::Reverse;

use bstr::BString;

use crate::base::path::Path;
use crate::base::text;
use crate::machine::Machine;

/// Debian's multiarch name for this machine.
pub(crate) fn triplet() -> String {
    match std::env::consts::ARCH {
        "powerpc64" => "powerpc64le-linux-gnu".to_owned(),
        architecture => format!("{architecture}-linux-gnu"),
    }
}

/// The paths under `root` that `place` can mean, the highest version first. They may not exist.
pub(crate) fn expand(machine: &dyn Machine, root: &Path, place: &str) -> Vec<Path> {
    let Some((before, after)) = place.split_once('*') else {
        return vec![join(root, place)];
    };
    let (dir, prefix) = before.rsplit_once('/').unwrap_or(("", before));
    let versions = versioned(machine, &join(root, dir), prefix);
    versions
        .iter()
        .flat_map(|path| expand(machine, path, after))
        .collect()
}

/// `place` with one version put in, which needs no directory to be listed.
pub(crate) fn with_version(root: &Path, place: &str, version: u32) -> Path {
    join(root, &place.replace('*', &version.to_string()))
}

fn join(root: &Path, place: &str) -> Path {
    if place.contains("TRIPLET") {
        root.join(place.replace("TRIPLET", &triplet()))
    } else {
        root.join(place)
    }
}

/// The entries of a directory that are `prefix` and then a version, the highest first.
pub(crate) fn versioned(machine: &dyn Machine, dir: &Path, prefix: &str) -> Vec<Path> {
    let prefix = machine.os().fold(prefix.as_bytes());
    let has_version = |name: &BString| {
        let folded = machine.os().fold(name);
        let rest = folded.strip_prefix(prefix.as_slice());
        rest.and_then(<[u8]>::first).is_some_and(u8::is_ascii_digit)
    };
    let mut names = machine.list(dir);
    names.retain(has_version);
    names.sort_by_cached_key(|name| Reverse((text::numbers(name), name.clone())));
    names.iter().map(|name| dir.join(name)).collect()
}
