//! One HIP runtime that a file needs, and what to say when it is missing.

use std::fmt;

use serde::Serialize;

use crate::base::{Diagnostic, Path, text};
use crate::machine::{Machine, vars};
use crate::tools::inspect::formats::imports::Imports;
use crate::tools::inspect::matching::Release;
use crate::tools::toolchain::vendor::default_toolchain;

/// What the loader would load with a file.
#[derive(Default)]
pub(crate) struct Dependencies {
    pub runtimes: Vec<Need>,
    /// The other libraries, except those that only a HIP runtime needs.
    pub libraries: Vec<Path>,
    /// The libraries that the loader would not find, and that might have device code.
    pub missing: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Need {
    /// Such as `libamdhip64.so.6`.
    pub name: String,
    /// The library that asks for it, unless the file itself does.
    pub needed_by: Option<String>,
    /// False if the file is for another operating system, whose loader's search cannot be retraced here.
    pub searched: bool,
    pub found: Option<Found>,
}

#[derive(Serialize)]
pub(crate) struct Found {
    pub path: Path,
    /// With links resolved, which often shows the whole version.
    pub real_path: Path,
    pub source: Source,
}

/// What led the loader there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    /// The file names it by a path.
    Named,
    Rpath,
    LdLibraryPath,
    Runpath,
    Cache,
    #[serde(rename = "system_folder")]
    SystemDir,
    #[serde(rename = "own_folder")]
    OwnDir,
    #[serde(rename = "current_folder")]
    CurrentDir,
    Path,
}

impl Need {
    pub(super) fn unsearched(name: &[u8]) -> Self {
        Self {
            name: String::from_utf8_lossy(name).into_owned(),
            needed_by: None,
            searched: false,
            found: None,
        }
    }

    /// The runtimes that the file itself names.
    pub(super) fn direct(imports: &Imports) -> impl Iterator<Item = Self> {
        let runtimes = imports.libraries.iter().filter(|name| is_runtime(name));
        runtimes.map(|name| Self::unsearched(name))
    }

    pub(crate) fn is_missing(&self) -> bool {
        self.searched && self.found.is_none()
    }

    pub(crate) fn release(&self) -> Option<Release> {
        let real_name = self.found.as_ref().map(|found| found.real_path.name());
        let found = real_name.and_then(|name| release_in(&name.to_string()));
        let named = release_in(&self.name);
        // A link may give a runtime the name of another major version. The file is what counts.
        found.or(named)
    }

    pub(crate) fn advice(&self, machine: &dyn Machine) -> Diagnostic {
        let variable = if machine.os().is_windows() {
            vars::PATH
        } else {
            vars::LD_LIBRARY_PATH
        };
        let release = self.release().map_or("HIP".to_owned(), |it| it.to_string());
        let fix = match self.dir_in_install(machine) {
            Some(dir) => format!("add {dir} to {variable}"),
            None => format!("install the runtime of {release}, or add its directory to {variable}"),
        };
        Diagnostic::new(format!("the loader will not find {}", self.name)).fix(fix)
    }

    /// The directory of this library in the install that hipcc would use, if that install has it.
    fn dir_in_install(&self, machine: &dyn Machine) -> Option<Path> {
        let toolchain = default_toolchain(machine).ok()?;
        let dir = if machine.os().is_windows() {
            toolchain.install().root().ok()?.path.join("bin")
        } else {
            toolchain.runtime().ok()??.dir
        };
        machine.is_file(&dir.join(&self.name)).then_some(dir)
    }
}

impl Found {
    pub(super) fn at(machine: &dyn Machine, path: Path, source: Source) -> Self {
        let real_path = machine.resolved_or_same(&path);
        Self {
            path,
            real_path,
            source,
        }
    }
}

/// Whether a library is the HIP runtime. Wheels rename it, as in `libamdhip64-1a2b3c4d.so.6`.
pub(super) fn is_runtime(library: &[u8]) -> bool {
    let name = library
        .rsplit(|&byte| byte == b'/')
        .next()
        .unwrap_or_default();
    let name = name.to_ascii_lowercase();
    name.strip_prefix(b"lib")
        .unwrap_or(&name)
        .starts_with(b"amdhip64")
}

/// From `libamdhip64.so.6.3.42134` or `amdhip64_6.dll`.
fn release_in(name: &str) -> Option<Release> {
    let (_, version) = name.rsplit_once(".so.").or(name.rsplit_once("amdhip64_"))?;
    let mut numbers = version.split('.').map(|it| text::parse(it.as_bytes()));
    Some(Release {
        major: numbers.next()??,
        minor: numbers.next().flatten(),
    })
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Named => "named by its path",
            Self::Rpath => "from RPATH",
            Self::LdLibraryPath => "from LD_LIBRARY_PATH",
            Self::Runpath => "from RUNPATH",
            Self::Cache => "from ld.so.cache",
            Self::SystemDir => "in a system directory",
            Self::OwnDir => "beside the file",
            Self::CurrentDir => "in the current directory",
            Self::Path => "from PATH",
        })
    }
}
