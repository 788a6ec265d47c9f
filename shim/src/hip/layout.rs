//! Where each packaging of ROCm keeps its parts.
//!
//! A part is looked for in the places of every row, so a hybrid works too. A row's marks only give
//! an install its name.

use crate::base::os::Os::{Linux, Windows};
use crate::base::{Os, Path};
use crate::machine::{Machine, overlay, pattern};

/// One packaging. Places are patterns, relative to the root.
pub(crate) struct Layout {
    pub name: &'static str,
    pub os: Os,
    /// Paths that all exist in such an install. The first row that matches names it.
    pub marks: &'static [&'static str],
    pub clang: &'static [&'static str],
    pub library: &'static str,
    pub bitcode: &'static [&'static str],
}

pub(crate) const LAYOUTS: &[Layout] = &[
    Layout {
        name: "hipshim overlay",
        os: Linux,
        marks: &[overlay::MANIFEST],
        clang: &["lib/llvm/bin"],
        library: "lib",
        bitcode: &["amdgcn/bitcode"],
    },
    Layout {
        name: "Nix",
        os: Linux,
        marks: &["nix-support"],
        clang: &["llvm/bin"],
        library: "lib",
        bitcode: &[],
    },
    Layout {
        name: "Python wheel (devel)",
        os: Linux,
        marks: &["__init__.py", "lib/libamdhip64.so"],
        clang: &["lib/llvm/bin"],
        library: "lib",
        bitcode: &["lib/llvm/amdgcn/bitcode"],
    },
    Layout {
        name: "Python wheel (core)",
        os: Linux,
        marks: &["__init__.py"],
        clang: &["lib/llvm/bin"],
        library: "lib",
        bitcode: &["lib/llvm/amdgcn/bitcode"],
    },
    Layout {
        name: "TheRock packages",
        os: Linux,
        marks: &["lib/llvm/amdgcn/bitcode", "../core-*"],
        clang: &["lib/llvm/bin"],
        library: "lib",
        bitcode: &["lib/llvm/amdgcn/bitcode"],
    },
    Layout {
        name: "TheRock",
        os: Linux,
        marks: &["lib/llvm/amdgcn/bitcode"],
        clang: &["lib/llvm/bin"],
        library: "lib",
        bitcode: &["lib/llvm/amdgcn/bitcode"],
    },
    Layout {
        name: "AMD 6 or 7",
        os: Linux,
        marks: &["lib/llvm/lib/clang/*/lib/amdgcn/bitcode"],
        clang: &["lib/llvm/bin"],
        library: "lib",
        bitcode: &["amdgcn/bitcode", "lib/llvm/lib/clang/*/lib/amdgcn/bitcode"],
    },
    Layout {
        name: "AMD 5.2 to 5.7",
        os: Linux,
        marks: &["llvm/bin", "hip", "lib/libamdhip64.so"],
        clang: &["llvm/bin"],
        library: "lib",
        bitcode: &["amdgcn/bitcode"],
    },
    Layout {
        name: "AMD 5.0 or 5.1",
        os: Linux,
        marks: &["hip/bin/.hipVersion"],
        clang: &["llvm/bin"],
        library: "lib",
        bitcode: &["amdgcn/bitcode"],
    },
    Layout {
        name: "Arch",
        os: Linux,
        marks: &["llvm/bin", "amdgcn/bitcode"],
        clang: &["lib/llvm/bin", "llvm/bin"],
        library: "lib",
        bitcode: &["amdgcn/bitcode"],
    },
    Layout {
        name: "Debian 12",
        os: Linux,
        marks: &["lib/TRIPLET/amdgcn/bitcode"],
        clang: &["lib/llvm-*/bin"],
        library: "lib/TRIPLET",
        bitcode: &["lib/TRIPLET/amdgcn/bitcode"],
    },
    Layout {
        name: "Debian 13+ or Ubuntu",
        os: Linux,
        marks: &["lib/llvm-*/lib/clang/*/amdgcn/bitcode"],
        clang: &["lib/llvm-*/bin"],
        library: "lib/TRIPLET",
        bitcode: &["lib/llvm-*/lib/clang/*/amdgcn/bitcode"],
    },
    Layout {
        name: "Fedora 42+",
        os: Linux,
        marks: &["lib64/rocm/llvm"],
        clang: &["lib64/rocm/llvm/bin"],
        library: "lib64",
        bitcode: &[
            "lib64/rocm/llvm/lib/clang/*/lib/amdgcn/bitcode",
            "lib64/rocm/llvm/lib/clang/*/amdgcn/bitcode",
        ],
    },
    Layout {
        name: "Fedora 40 or 41",
        os: Linux,
        marks: &["lib64", "lib/clang/*/amdgcn/bitcode"],
        clang: &["lib64/llvm*/bin"],
        library: "lib64",
        bitcode: &["lib/clang/*/amdgcn/bitcode"],
    },
    Layout {
        name: "Gentoo",
        os: Linux,
        marks: &["lib/llvm/*/bin", "lib/amdgcn/bitcode"],
        clang: &["lib/llvm/*/bin"],
        library: "lib64",
        bitcode: &["lib/amdgcn/bitcode"],
    },
    Layout {
        name: "conda",
        os: Linux,
        marks: &["conda-meta"],
        clang: &["bin"],
        library: "lib",
        bitcode: &["lib/amdgcn/bitcode", "lib/clang/*/lib/amdgcn/bitcode"],
    },
    Layout {
        name: "Spack",
        os: Linux,
        marks: &[".spack"],
        clang: &["bin"],
        library: "lib",
        bitcode: &["amdgcn/bitcode"],
    },
    Layout {
        name: "HIP SDK",
        os: Windows,
        marks: &["bin/clang.exe"],
        clang: &["bin"],
        library: "lib",
        bitcode: &["amdgcn/bitcode"],
    },
    Layout {
        name: "TheRock (Windows)",
        os: Windows,
        marks: &["lib/llvm/bin"],
        clang: &["lib/llvm/bin"],
        library: "lib",
        bitcode: &[
            "lib/llvm/amdgcn/bitcode",
            "lib/llvm/lib/clang/*/lib/amdgcn/bitcode",
        ],
    },
];

/// The distinct places that the system's rows give for one part, in the table's order.
pub(crate) fn places(
    os: Os,
    part: fn(&'static Layout) -> &'static [&'static str],
) -> Vec<&'static str> {
    let mut places = Vec::new();
    for place in layouts_of(os).flat_map(part) {
        if !places.contains(place) {
            places.push(*place);
        }
    }
    places
}

fn layouts_of(os: Os) -> impl Iterator<Item = &'static Layout> {
    LAYOUTS.iter().filter(move |layout| layout.os == os)
}

pub(crate) fn name_of(machine: &dyn Machine, root: &Path) -> &'static str {
    let has_mark = |mark: &&str| {
        let paths = pattern::expand(machine, root, mark);
        paths.iter().any(|path| machine.exists(path))
    };
    let fitting = layouts_of(machine.os()).find(|layout| layout.marks.iter().all(has_mark));
    fitting.map_or("custom", |layout| layout.name)
}
