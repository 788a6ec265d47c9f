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
pub fn newest_release(machine: &dyn Machine, call: &Invocation, clang: &Clang) -> Option<u32> {
    let named = |name| call.seen().nonempty_value(name).map(|it| machine.path(it));
    let release = |install: &Path| text::leading_number(&install.name());
    if let Some(install) = named(opt::gcc_install_dir_EQ) {
        return release(&install);
    }
    let prefixes = match named(opt::gcc_toolchain_EQ) {
        Some(prefix) => vec![prefix],
        None => {
            let root = named(opt::sysroot_EQ).unwrap_or(machine.path("/"));
            let mut prefixes = pattern::expand(machine, &root, "opt/rh/gcc-toolset-*/root/usr");
            prefixes.extend(clang.dirs().map(|programs| programs.parent()));
            prefixes.push(root.join("usr"));
            prefixes
        }
    };
    let installs = prefixes.iter().flat_map(|it| gcc_installs(machine, it));
    installs.filter_map(|install| release(&install)).max()
}

/// The newest first.
pub fn gcc_installs(machine: &dyn Machine, prefix: &Path) -> Vec<Path> {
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
