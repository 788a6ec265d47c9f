//! The folders that may be a ROCm root when the user has named none, in order.

use super::root::{own_version, root_above};
use super::spack;
use crate::base::machine::Machine;
use crate::base::origin::{Guess, Sourced};
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::pattern;

/// A source of candidates. Each is only consulted once the earlier ones have failed.
type Place = fn(&Search) -> Vec<Sourced>;

const LINUX: &[Place] = &[
    own_prefix,
    around_compiler,
    system,
    python_and_conda,
    on_search_path,
    older_releases,
];
const WINDOWS: &[Place] = &[
    own_prefix,
    around_compiler,
    on_search_path,
    windows_sdks,
    python_and_conda,
];

/// What the candidates depend on.
pub struct Search<'a> {
    pub machine: &'a dyn Machine,
    /// The folder that holds the system's `opt` and `usr`.
    pub system_root: Path,
    /// Only called when the earlier places have failed, since it may have to search `PATH`.
    pub compiler_folders: Box<dyn Fn() -> CompilerFolders + 'a>,
}

/// The folders that a back end's compiler points to.
#[derive(Default)]
pub struct CompilerFolders {
    pub roots: Vec<Path>,
    pub resources: Option<Path>,
}

impl Search<'_> {
    pub fn candidates(&self) -> impl Iterator<Item = Sourced> {
        let places = match self.machine.os() {
            Os::Linux => LINUX,
            Os::Windows => WINDOWS,
        };
        let mut seen: Vec<Path> = Vec::new();
        let is_new = move |candidate: &Sourced| {
            let is_new = !seen.contains(&candidate.path);
            seen.push(candidate.path.clone());
            is_new
        };
        places.iter().flat_map(|place| place(self)).filter(is_new)
    }
}

/// The folder above the one that holds the running program.
pub fn own_root(machine: &dyn Machine) -> Option<Path> {
    Some(machine.own_path()?.parent().parent())
}

fn guesses(paths: impl IntoIterator<Item = Path>, guess: Guess) -> Vec<Sourced> {
    let paths = paths.into_iter();
    paths.map(|path| Sourced::guess(path, guess)).collect()
}

fn own_prefix(search: &Search) -> Vec<Sourced> {
    let machine = search.machine;
    let Some(root) = own_root(machine) else {
        return Vec::new();
    };
    let mut found = guesses([root.clone()], Guess::OwnPrefix);
    let marks = ["pyvenv.cfg", "conda-meta"];
    if marks.iter().any(|mark| machine.exists(&root.join(mark))) {
        found.extend(guesses(wheels(machine, &root), Guess::OwnWheel));
    }
    found
}

fn around_compiler(search: &Search) -> Vec<Sourced> {
    let CompilerFolders { roots, resources } = (search.compiler_folders)();
    let mut found = guesses(roots.clone(), Guess::AroundClang);
    for root in &roots {
        let siblings = spack::matching_hips(search.machine, root, spack::LLVM);
        found.extend(guesses(siblings, Guess::SpackSibling));
    }
    found.extend(guesses(resources, Guess::ResourceFolder));
    found
}

fn system(search: &Search) -> Vec<Sourced> {
    let opt = search.system_root.join("opt");
    let usr = search.system_root.join("usr");
    let releases = pattern::versioned(search.machine, &opt, "rocm-");

    let mut found = guesses([opt.join("rocm")], Guess::DefaultPlace);
    found.extend(guesses(releases.first().cloned(), Guess::NewestRelease));
    found.extend(guesses([usr.join("local"), usr], Guess::DefaultPlace));
    found
}

fn older_releases(search: &Search) -> Vec<Sourced> {
    let opt = search.system_root.join("opt");
    let packages = pattern::expand(search.machine, &opt, "rocm/core-*");
    let releases = pattern::expand(search.machine, &opt, "rocm-*");

    let mut found = guesses(packages, Guess::TheRockPackage);
    found.extend(guesses(releases, Guess::OlderRelease));
    found
}

fn python_and_conda(search: &Search) -> Vec<Sourced> {
    let settings = search.machine.settings();
    let mut found = Vec::new();
    for prefix in settings.virtual_env.iter().chain(&settings.conda_prefix) {
        found.extend(guesses(wheels(search.machine, prefix), Guess::ActiveWheel));
    }
    found.extend(guesses(settings.conda_prefix.clone(), Guess::ActiveConda));
    found
}

/// The ROCm wheels of a Python environment: devel, which has everything, before core.
fn wheels(machine: &dyn Machine, prefix: &Path) -> Vec<Path> {
    let place = match machine.os() {
        Os::Linux => "lib/python*/site-packages",
        Os::Windows => "Lib/site-packages",
    };
    let mut roots = Vec::new();
    for packages in pattern::expand(machine, prefix, place) {
        let names = machine.sorted_list(&packages);
        for wheel in ["_rocm_sdk_devel", "_rocm_sdk_core"] {
            let matching = names.iter().filter(|it| it.starts_with(wheel.as_bytes()));
            roots.extend(matching.map(|name| packages.join(name)));
        }
    }
    roots
}

/// Roots that have a `bin` folder on `PATH`, and a version file to show for it.
fn on_search_path(search: &Search) -> Vec<Sourced> {
    let machine = search.machine;
    let folders = machine.settings().search_path.iter();
    let roots = folders.filter(|it| it.name() == "bin").map(root_above);
    let is_install = |root: &Path| !root.is_system_prefix() && own_version(machine, root).is_some();
    guesses(roots.filter(is_install), Guess::SearchPath)
}

fn windows_sdks(search: &Search) -> Vec<Sourced> {
    let machine = search.machine;
    let settings = machine.settings();
    let default_programs = machine.path(r"C:\Program Files");
    let programs = settings.program_files.as_ref().unwrap_or(&default_programs);
    let installed = pattern::expand(machine, programs, "AMD/ROCm/*");
    let therock = machine.path(r"C:\TheRock\build");

    let mut found = guesses(settings.numbered_sdks.clone(), Guess::NumberedVariable);
    found.extend(guesses(installed, Guess::ProgramFiles));
    found.extend(guesses([therock], Guess::DefaultPlace));
    found
}
