//! The tools that a test may require, where each is found, and the tier that provides it.

use std::fs;
use std::path::PathBuf;

use crate::{Outcome, sandbox};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Rust and the base system. The compiler is a script that prints its arguments.
    Stub,
    /// The distribution's HIP and its clang, from `setup/distro.sh`.
    Distro,
    /// Everything else, from `setup/install.sh`.
    Matrix,
}

impl Tier {
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Stub, Self::Distro, Self::Matrix];
        all.into_iter().find(|tier| tier.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Stub => "stub",
            Self::Distro => "distro",
            Self::Matrix => "matrix",
        }
    }

    /// How to get this tier's tools.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Stub => "install it from your distribution",
            Self::Distro => "run lit-tests/setup/distro.sh",
            Self::Matrix => "run lit-tests/setup/install.sh",
        }
    }
}

/// One entry of a `REQUIRES:` line.
pub struct Need {
    pub name: String,
    pub tier: Tier,
    /// The need is met if all these files exist.
    files: Vec<PathBuf>,
}

impl Need {
    /// An unknown name is an error, since a misspelt one would skip its test for ever.
    pub fn named(name: &str) -> Outcome<Self> {
        // A toolchain with another clang than its own, such as `distro+19` or `rocm7+newest`.
        if let Some((toolchain, major)) = name.split_once('+') {
            let mut files = Self::named(toolchain)?.files;
            files.extend(Self::named(&format!("clang-{major}"))?.files);
            return Ok(Self::new(name, Tier::Matrix, files));
        }
        let program = || PathBuf::from("/usr/bin").join(name);
        let prepared = || sandbox::tools().join(name).join(".complete");
        let (tier, file) = match name {
            "sh" | "setpriv" | "script" => (Tier::Stub, program()),
            "distro" => (Tier::Distro, facts_file(name)),
            "cmake" | "ninja" | "make" | "ccache" => (Tier::Distro, program()),
            "rocm6" | "rocm7" => (Tier::Matrix, facts_file(name)),
            "clang-oldest" | "clang-middle" | "clang-newest" => (Tier::Matrix, facts_file("rocm7")),
            "clang-14" | "clang-15" | "clang-16" | "clang-19" | "clang-22" | "clangd-19"
            | "autoreconf" | "automake" | "libtoolize" | "meson" | "fish" | "tclsh" | "git"
            | "man" | "redis-server" | "strace" | "distccd" => (Tier::Matrix, program()),
            "conda-tools" | "debian-testing" | "python" | "wine" | "windows-clang"
            | "windows-sysroot" => (Tier::Matrix, prepared()),
            "cuda" | "cuda-13" | "hip-nvidia" | "environment-modules" | "buildbox" => {
                (Tier::Matrix, prepared())
            }
            "newest-lmod" | "newest-environment-modules" => (Tier::Matrix, prepared()),
            "openmpi" => (Tier::Matrix, "/usr/bin/mpicxx.openmpi".into()),
            "llvm-22" => (Tier::Matrix, "/usr/lib/llvm-22/bin/llvm-objdump".into()),
            "rocrand" => (Tier::Matrix, "/usr/share/doc/librocrand1".into()),
            "rocprim" => (Tier::Matrix, "/usr/include/rocprim".into()),
            "yaml" => (Tier::Matrix, "/usr/lib/python3/dist-packages/yaml".into()),
            "lmod" => (Tier::Matrix, "/usr/share/lmod/lmod/libexec/lmod".into()),
            "clang-options" => (Tier::Matrix, CLANG_OPTIONS.into()),
            _ => return Err(format!("'{name}' is not a tool of harness/needs.rs")),
        };
        Ok(Self::new(name, tier, vec![file]))
    }

    /// For tests that are written in Rust.
    pub fn all(names: &[&str]) -> Vec<Self> {
        let needs = names.iter().map(|name| Self::named(name).unwrap());
        needs.collect()
    }

    fn new(name: &str, tier: Tier, files: Vec<PathBuf>) -> Self {
        let name = name.to_owned();
        Self { name, tier, files }
    }

    pub fn is_met(&self) -> bool {
        self.files.iter().all(|file| file.exists())
    }
}

const CLANG_OPTIONS: &str = "/usr/lib/llvm-22/include/clang/Options/Options.inc";

/// Where the setup wrote what it read from a toolchain's files, as `KEY=value` lines.
fn facts_file(toolchain: &str) -> PathBuf {
    sandbox::tools().join("facts").join(toolchain)
}

pub fn fact(toolchain: &str, key: &str) -> String {
    let facts = fs::read_to_string(facts_file(toolchain)).unwrap();
    let mut pairs = facts.lines().filter_map(|line| line.split_once('='));
    let (_, value) = pairs.find(|(name, _)| *name == key).unwrap();
    value.to_owned()
}

/// A clang for a test that is written in Rust. `.test` files choose theirs with `use_clang`.
pub struct Clang {
    pub major: u32,
    pub directory: PathBuf,
}

impl Clang {
    /// The name is a number, or `oldest`, `middle` or `newest` for those of `rocm7`.
    pub fn named(name: &str) -> Self {
        if let Ok(major) = name.parse() {
            let directory = format!("/usr/lib/llvm-{major}/bin").into();
            return Self { major, directory };
        }
        let major = fact("rocm7", &format!("{}_CLANG", name.to_uppercase()));
        Self {
            directory: format!("{}{major}/bin", fact("rocm7", "LLVM_PREFIX")).into(),
            major: major.parse().unwrap(),
        }
    }
}
