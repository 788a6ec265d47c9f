//! One CUDA toolkit: nvcc, and the parts beside it.

use std::collections::BTreeSet;
use std::fmt;

use bstr::ByteSlice;

use super::layout::{self, DEBIAN_TOOLS};
use crate::base::{Path, text};
use crate::machine::{Machine, Probe, Sourced};

pub(crate) const VERSION_HEADER: &str = "cuda_runtime_api.h";
const VERSION_MACRO: &str = "#define CUDART_VERSION";
/// The macro follows 6 KiB of licence and introduction.
const VERSION_READ_LIMIT: usize = 8 << 10;

/// A toolkit whose nvcc exists.
#[derive(Clone, Debug)]
pub(crate) struct Toolkit {
    pub root: Sourced,
    pub nvcc: Path,
    /// Its headers, if they are installed.
    pub include_dir: Option<Path>,
    pub release: Option<Release>,
}

/// CUDA's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release {
    pub major: u32,
    pub minor: u32,
}

impl Toolkit {
    /// The toolkit that a directory holds, or stands in for.
    pub(crate) fn at(machine: &dyn Machine, dir: &Sourced) -> Option<Self> {
        let root = dir.with_path(real_root(machine, &dir.path)?);
        let has_headers = |it: &Path| machine.is_file(&it.join(VERSION_HEADER));
        let include_dir = layout::places(machine, &root.path, |it| it.headers).find(has_headers);
        Some(Self {
            nvcc: nvcc_in(machine, &root.path),
            release: include_dir
                .as_ref()
                .and_then(|it| Release::read(machine, it)),
            include_dir,
            root,
        })
    }

    /// The directory of the runtime library.
    pub(crate) fn library_dir(&self, machine: &dyn Machine) -> Option<Path> {
        let runtime = if machine.os().is_windows() {
            "cudart_static.lib"
        } else {
            "libcudart_static.a"
        };
        let mut dirs = layout::places(machine, &self.root.path, |it| it.libraries);
        dirs.find(|dir| machine.is_file(&dir.join(runtime)))
    }

    /// Whether nvcc's own search finds a shared library, or the stub of it.
    pub(crate) fn has_library(&self, machine: &dyn Machine, name: &str) -> bool {
        let Some(dir) = self.library_dir(machine) else {
            return false;
        };
        let files = [
            format!("stubs/lib{name}.so"),
            format!("lib{name}.so"),
            format!("{name}.lib"),
        ];
        files.iter().any(|file| machine.is_file(&dir.join(file)))
    }

    /// The GPUs that it can build for. It is empty if nvcc does not say.
    pub(crate) fn capabilities(&self, probe: &dyn Probe) -> BTreeSet<u32> {
        let answer = probe.ask(&self.nvcc, &["--list-gpu-arch".into()]);
        let listed = answer.map(|it| it.stdout).unwrap_or_default();
        let numbers = listed.lines().filter_map(|it| it.strip_prefix(b"compute_"));
        numbers.filter_map(text::parse).collect()
    }

    /// As messages name it.
    pub(crate) fn title(&self) -> String {
        match self.release {
            Some(release) => format!("CUDA {release}"),
            None => "this CUDA".to_owned(),
        }
    }
}

fn nvcc_in(machine: &dyn Machine, root: &Path) -> Path {
    root.join("bin").join(machine.os().program("nvcc"))
}

/// nvcc finds its parts through the profile beside it, so it must not be run through a link.
fn real_root(machine: &dyn Machine, dir: &Path) -> Option<Path> {
    if let Some(prefix) = debian_prefix(machine, dir) {
        return Some(prefix);
    }
    let nvcc = nvcc_in(machine, dir);
    if !machine.is_program(&nvcc) {
        return None;
    }
    if machine.exists(&dir.join("bin/nvcc.profile")) {
        return Some(dir.clone());
    }
    let resolved = machine.resolved_or_same(&nvcc);
    let root = resolved.parent().parent();
    if resolved != nvcc_in(machine, &root) {
        // A link to ccache, say.
        return None;
    }
    let keeps_spelling = machine.same_file(&root, dir);
    Some(if keeps_spelling { dir.clone() } else { root })
}

/// Debian spreads CUDA over `/usr`. Its `/usr/lib/cuda` is a nearly empty directory for `CUDA_HOME`.
fn debian_prefix(machine: &dyn Machine, dir: &Path) -> Option<Path> {
    if dir.parent().name() != "lib" {
        return None;
    }
    let prefix = dir.parent().parent();
    let is_debians = *dir == prefix.join("lib/cuda") || *dir == prefix.join(DEBIAN_TOOLS);
    let has_toolkit = || machine.is_program(&nvcc_in(machine, &prefix.join(DEBIAN_TOOLS)));
    (is_debians && has_toolkit()).then_some(prefix)
}

impl Release {
    pub(super) const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    fn read(machine: &dyn Machine, include_dir: &Path) -> Option<Self> {
        let header = machine.read_start(&include_dir.join(VERSION_HEADER), VERSION_READ_LIMIT)?;
        let (_, rest) = header.split_once_str(VERSION_MACRO)?;
        // 12090 is 12.9.
        let number = text::leading_number(rest.trim_ascii_start())?;
        Some(Self::new(number / 1000, number % 1000 / 10))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}
