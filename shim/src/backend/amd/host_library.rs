//! The GCC installs from which clang takes the host's C++ library.

use std::cmp::Reverse;
use std::env::consts::ARCH;

use bstr::ByteSlice;

use super::invocation::Invocation;
use crate::base::{Path, text};
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::cmdline::Query;
use crate::machine::{Machine, pattern};

/// The release of the newest GCC in the places where clang looks for this command.
pub(super) fn newest_release(
    machine: &dyn Machine,
    call: &Invocation,
    clang: &Clang,
) -> Option<u32> {
    let named = |name| call.seen().nonempty_value(name).map(|it| machine.path(it));
    let release = |install: &Path| text::leading_number(&install.name());
    if let Some(install) = named(opt::gcc_install_dir_EQ) {
        return release(&install);
    }
    let prefixes = gcc_prefixes(machine, call, Some(clang), machine.path("/"));
    let installs = prefixes.iter().flat_map(|it| gcc_installs(machine, it));
    installs.filter_map(|install| release(&install)).max()
}

/// Where clang looks for GCC, in its order. `root` stands for `/`, unless the command has `--sysroot`.
pub(crate) fn gcc_prefixes(
    machine: &dyn Machine,
    call: &Invocation,
    clang: Option<&Clang>,
    root: Path,
) -> Vec<Path> {
    let named = |name| call.seen().nonempty_value(name).map(|it| machine.path(it));
    if let Some(prefix) = named(opt::gcc_toolchain_EQ) {
        return vec![prefix];
    }
    let own = Vec::from_iter(
        clang
            .iter()
            .flat_map(|it| it.dirs())
            .map(|programs| programs.parent()),
    );
    let of_system = |root: Path| {
        let toolsets = pattern::expand(machine, &root, "opt/rh/gcc-toolset-*/root/usr");
        [toolsets, vec![root.join("usr")]].concat()
    };
    match named(opt::sysroot_EQ) {
        Some(sysroot) => [of_system(sysroot), own].concat(),
        None => [own, of_system(root)].concat(),
    }
}

/// The newest first.
pub(crate) fn gcc_installs(machine: &dyn Machine, prefix: &Path) -> Vec<Path> {
    let mut installs = Vec::new();
    for base in [prefix.join("lib/gcc"), prefix.join("lib64/gcc")] {
        for triple in machine.list(&base) {
            if triple.starts_with_str(ARCH) && triple.contains_str("linux") {
                installs.extend(pattern::versioned(machine, &base.join(triple), ""));
            }
        }
    }
    installs.retain(|gcc| machine.is_file(&gcc.join("crtbegin.o")));
    installs.sort_by_key(|gcc| Reverse(text::numbers(&gcc.name())));
    installs
}
