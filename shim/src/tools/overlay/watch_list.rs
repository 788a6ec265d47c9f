//! Chooses the paths that a compile checks, to notice that the install has changed. Spack never
//! changes a prefix, so one check of the store's directory covers all its prefixes.

use indexmap::IndexMap;

use crate::base::{Path, Result, json};
use crate::hip::share::{Share, is_system_dir};
use crate::hip::spack;
use crate::hip::watch::{self, Aspect, Watched};
use crate::machine::Machine;
use crate::machine::stored_path::StoredPath;
use crate::tools::toolchain::Toolchain;

/// Gives the list as JSON.
pub(super) fn of(
    machine: &dyn Machine,
    toolchain: &dyn Toolchain,
    prefixes: &[Path],
) -> Result<String> {
    let install = toolchain.install();
    let hip = install.hip()?;
    let mut list: Vec<Watched> = Vec::new();
    let mut watch =
        |path: &Path, aspect| list.push(Watched::now(machine, &machine.absolute(path), aspect));
    if let Some(file) = hip.version_file(machine) {
        watch(&file, Aspect::Content);
    }

    let mut roots = vec![&hip.root.path, &install.root()?.path];
    roots.dedup();
    let mut entries = prefixes.to_vec();
    for root in &roots {
        let libraries = match toolchain.runtime()? {
            Some(runtime) if **root == hip.root.path => runtime.dir,
            _ => root.join("lib"),
        };
        // Compilers and the loader find a system prefix's new files without the overlay.
        if root.is_system_prefix() && is_system_dir(&libraries) {
            continue;
        }
        for dir in [root.join("include"), libraries.join("cmake"), libraries] {
            watch(&dir, Aspect::Names(Share::of(machine, root)));
        }
    }

    for prefix in prefixes.iter().filter(|it| !spack::is_prefix(machine, it)) {
        let dirs = ["include", "lib", "lib64"].map(|it| prefix.join(it));
        for dir in dirs.iter().filter(|it| machine.is_dir(it)) {
            watch(dir, Aspect::Names(Share::of(machine, prefix)));
        }
    }

    entries.extend(
        toolchain
            .overlay_parts()?
            .links
            .into_iter()
            .map(|(_, target)| target),
    );
    entries.extend(
        toolchain
            .clang()?
            .and_then(|clang| clang.resource_dir(machine)),
    );
    for (dir, names) in by_dir(machine, &entries) {
        watch(&machine.path(dir), Aspect::Entries(names));
    }
    // An overlay made from another overlay is out of date whenever that overlay is.
    list.extend(watch::list_of(machine, &hip.root.path).unwrap_or_default());
    json::render(&list)
}

/// A store's prefixes lie side by side, so that one directory covers them all.
fn by_dir(machine: &dyn Machine, entries: &[Path]) -> IndexMap<bstr::BString, Vec<StoredPath>> {
    let mut dirs: IndexMap<_, Vec<StoredPath>> = IndexMap::new();
    for entry in entries {
        let names = dirs.entry(entry.parent().to_word()).or_default();
        names.push((&machine.path(entry.name())).into());
    }
    dirs
}
