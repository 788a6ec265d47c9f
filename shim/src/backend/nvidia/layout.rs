//! Where each packaging of CUDA keeps its parts.
//!
//! As with HIP's layouts, each part is looked for in the places of every row. A row's `mark` only
//! decides what the toolkit's layout is called.

use crate::base::{Os, Path};
use crate::machine::{Machine, pattern};

/// Debian's real nvcc, and the scripts that choose a gcc for it.
pub(super) const DEBIAN_TOOLS: &str = "lib/nvidia-cuda-toolkit";

/// One packaging. Places are patterns, relative to the directory above `bin`.
pub(super) struct Layout {
    pub name: &'static str,
    pub os: Os,
    /// The first row whose mark exists names the toolkit.
    mark: &'static str,
    pub headers: &'static [&'static str],
    pub libraries: &'static [&'static str],
}

/// The most specific places come first: conda's and Debian's `include` hold much else.
pub(super) const LAYOUTS: &[Layout] = &[
    Layout {
        name: "conda CUDA",
        os: Os::Linux,
        mark: "conda-meta",
        headers: &["targets/x86_64-linux/include", "targets/sbsa-linux/include"],
        libraries: &["targets/x86_64-linux/lib", "targets/sbsa-linux/lib", "lib"],
    },
    Layout {
        name: "Debian CUDA",
        os: Os::Linux,
        mark: DEBIAN_TOOLS,
        headers: &["include"],
        libraries: &["lib/TRIPLET"],
    },
    Layout {
        name: "CUDA Toolkit",
        os: Os::Linux,
        mark: "lib64",
        headers: &["include"],
        libraries: &["lib64"],
    },
    Layout {
        name: "CUDA Toolkit (Windows)",
        os: Os::Windows,
        mark: "lib/x64",
        headers: &["include"],
        libraries: &["lib/x64", "lib"],
    },
];

/// The directories under a root that may hold one part.
pub(super) fn places<'a>(
    machine: &'a dyn Machine,
    root: &'a Path,
    part: fn(&'static Layout) -> &'static [&'static str],
) -> impl Iterator<Item = Path> + 'a {
    let places = layouts_of(machine.os()).flat_map(part);
    places.flat_map(move |place| pattern::expand(machine, root, place))
}

pub(crate) fn name_of(machine: &dyn Machine, root: &Path) -> &'static str {
    let fitting = layouts_of(machine.os()).find(|layout| machine.exists(&root.join(layout.mark)));
    fitting.map_or("custom", |layout| layout.name)
}

fn layouts_of(os: Os) -> impl Iterator<Item = &'static Layout> {
    LAYOUTS.iter().filter(move |layout| layout.os == os)
}
