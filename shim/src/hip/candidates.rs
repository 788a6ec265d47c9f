//! The folders that may be a ROCm root when the user has named none, in order.

use std::cmp::Reverse;

use bstr::{BString, ByteSlice};

use crate::backend::amd::install::request::Request;
use crate::base::machine::Machine;
use crate::base::origin::Guess;
use crate::base::origin::Sourced;
use crate::base::path::Path;
use crate::base::pattern;
use crate::base::{text, vars};
use crate::clang::program::Clang;

/// A source of candidates. Each is only consulted once the earlier ones have failed.
type Place = fn(&Search) -> Vec<Sourced>;

const LINUX: &[Place] = &[
    own_prefix,
    around_clang,
    system,
    python_and_conda,
    on_search_path,
    older_releases,
];
const WINDOWS: &[Place] = &[
    own_prefix,
    around_clang,
    on_search_path,
    windows_sdks,
    python_and_conda,
];

pub struct Search<'a> {
    pub machine: &'a dyn Machine,
    pub request: &'a Request,
    /// The compiler, if the user's settings have already chosen it.
    pub clang: Option<&'a Clang>,
}

impl Search<'_> {
    pub fn candidates(&self) -> impl Iterator<Item = Sourced> {
        let places = if self.machine.os().is_windows() {
            WINDOWS
        } else {
            LINUX
        };
        let mut seen: Vec<Path> = Vec::new();
        places
            .iter()
            .flat_map(|place| place(self))
            .filter(move |candidate| {
                let is_new = !seen.contains(&candidate.path);
                seen.push(candidate.path.clone());
                is_new
            })
    }
}

/// The folder above the one that holds the running program.
pub fn own_root(machine: &dyn Machine) -> Option<Path> {
    Some(machine.own_path()?.parent().parent())
}

fn guesses(paths: impl IntoIterator<Item = Path>, place: Guess) -> impl Iterator<Item = Sourced> {
    paths
        .into_iter()
        .map(move |path| Sourced::guess(path, place))
}

fn own_prefix(search: &Search) -> Vec<Sourced> {
    let Some(root) = own_root(search.machine) else {
        return Vec::new();
    };
    let is_python = ["pyvenv.cfg", "conda-meta"]
        .iter()
        .any(|mark| search.machine.kind(&root.join(mark)).is_some());
    let wheels = if is_python {
        wheels(search.machine, &root)
    } else {
        Vec::new()
    };
    guesses([root], Guess::OwnPrefix)
        .chain(guesses(wheels, Guess::OwnWheel))
        .collect()
}

fn around_clang(search: &Search) -> Vec<Sourced> {
    let on_path = search
        .clang
        .is_none()
        .then(|| Clang::first_on_search_path(search.machine))
        .flatten();
    let Some(clang) = search.clang.or(on_path.as_ref()) else {
        return Vec::new();
    };
    let roots = clang.roots();
    let siblings: Vec<Path> = roots
        .iter()
        .flat_map(|prefix| spack_siblings(search.machine, prefix))
        .collect();
    guesses(roots, Guess::AroundClang)
        .chain(guesses(siblings, Guess::SpackSibling))
        .chain(guesses(
            clang.resource_folder(search.machine),
            Guess::ResourceFolder,
        ))
        .collect()
}

/// The version in a Spack prefix named `<package>-<version>-<hash>`.
pub fn spack_version(prefix: &Path, package: &str) -> Option<BString> {
    let name = prefix.name();
    let (version, _hash) = name
        .strip_prefix(package.as_bytes())?
        .strip_prefix(b"-")?
        .rsplit_once_str("-")?;
    Some(version.into())
}

/// The `hip` prefixes that have the version of a Spack `llvm-amdgpu` prefix.
fn spack_siblings(machine: &dyn Machine, llvm: &Path) -> Vec<Path> {
    spack_version(llvm, "llvm-amdgpu").map_or_else(Vec::new, |version| {
        spack_hips(machine, &llvm.parent(), &version)
    })
}

pub fn spack_hips(machine: &dyn Machine, store: &Path, version: &[u8]) -> Vec<Path> {
    let mut names = machine.list(store);
    names.sort();
    let prefixes = names.iter().map(|name| store.join(name));
    prefixes
        .filter(|prefix| spack_version(prefix, "hip").is_some_and(|own| own == version))
        .collect()
}

fn system(search: &Search) -> Vec<Sourced> {
    let folder = |relative: &str| search.request.system(search.machine, relative);
    let newest = pattern::versioned(search.machine, &folder("opt"), "rocm-")
        .into_iter()
        .next();
    guesses([folder("opt/rocm")], Guess::DefaultPlace)
        .chain(guesses(newest, Guess::NewestRelease))
        .chain(guesses(
            [folder("usr/local"), folder("usr")],
            Guess::DefaultPlace,
        ))
        .collect()
}

fn older_releases(search: &Search) -> Vec<Sourced> {
    let opt = search.request.system(search.machine, "opt");
    guesses(
        pattern::expand(search.machine, &opt, "rocm/core-*"),
        Guess::TheRockPackage,
    )
    .chain(guesses(
        pattern::expand(search.machine, &opt, "rocm-*"),
        Guess::OlderRelease,
    ))
    .collect()
}

fn python_and_conda(search: &Search) -> Vec<Sourced> {
    let machine = search.machine;
    let prefix = |name: &'static str| machine.path_variable(name).map(|prefix| prefix.path);
    let environments = [prefix(vars::VIRTUAL_ENV), prefix(vars::CONDA_PREFIX)]
        .into_iter()
        .flatten();
    guesses(
        environments.flat_map(|prefix| wheels(machine, &prefix)),
        Guess::ActiveWheel,
    )
    .chain(guesses(prefix(vars::CONDA_PREFIX), Guess::ActiveConda))
    .collect()
}

/// The ROCm wheels of a Python environment: devel, which has everything, before core.
fn wheels(machine: &dyn Machine, prefix: &Path) -> Vec<Path> {
    let place = if machine.os().is_windows() {
        "Lib/site-packages"
    } else {
        "lib/python*/site-packages"
    };
    let mut roots = Vec::new();
    for packages in pattern::expand(machine, prefix, place) {
        let mut names = machine.list(&packages);
        names.sort();
        for wheel in ["_rocm_sdk_devel", "_rocm_sdk_core"] {
            roots.extend(
                names
                    .iter()
                    .filter(|name| name.starts_with_str(wheel))
                    .map(|name| packages.join(name)),
            );
        }
    }
    roots
}

/// Roots that have a `bin` folder on `PATH`, and a version file to show for it.
fn on_search_path(search: &Search) -> Vec<Sourced> {
    let folders = search
        .machine
        .path_list(vars::PATH)
        .into_iter()
        .filter(|folder| folder.name() == "bin");
    let roots = folders
        .map(|folder| crate::clang::program::root_above(&folder))
        .filter(|root| !root.is_system_prefix());
    guesses(
        roots.filter(|root| super::root::own_version(search.machine, root).is_some()),
        Guess::SearchPath,
    )
    .collect()
}

fn windows_sdks(search: &Search) -> Vec<Sourced> {
    let machine = search.machine;
    // HIP_PATH_57 is release 5.7, and HIP_PATH_710 would be 7.10.
    let release = |name: &BString| -> Option<(u8, u32)> {
        let folded = machine.os().fold(name);
        let (major, minor) = folded.strip_prefix(b"hip_path_")?.split_first()?;
        Some((*major, text::parse(minor)?))
    };
    let mut numbered = machine.environment().all();
    numbered.retain(|(name, value)| release(name).is_some() && !value.is_empty());
    numbered.sort_by_key(|(name, _)| Reverse(release(name)));
    let programs = machine
        .path_variable(vars::PROGRAMFILES)
        .map_or_else(|| machine.path(r"C:\Program Files"), |it| it.path);
    guesses(
        numbered.iter().map(|(_, value)| machine.path(value)),
        Guess::NumberedVariable,
    )
    .chain(guesses(
        pattern::expand(machine, &programs, "AMD/ROCm/*"),
        Guess::ProgramFiles,
    ))
    .chain(guesses(
        [machine.path(r"C:\TheRock\build")],
        Guess::DefaultPlace,
    ))
    .collect()
}
