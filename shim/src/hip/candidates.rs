//! The directories that may be a ROCm root when the user has named none, in order.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::root::{own_version, root_above};
use super::{spack, wheels};
use crate::base::{Os, Path, text};
use crate::machine::{Guess, Machine, Sourced, pattern};

/// A source of candidates. Each is only consulted once the earlier ones have failed.
type Place = fn(&RootSearch) -> Vec<Sourced>;

const LINUX: &[Place] = &[
    own_prefix,
    around_named_compiler,
    of_previous_hipcc,
    around_compiler,
    active_wheels,
    system,
    active_conda,
    on_search_path,
    older_releases,
    other_wheels,
];
const WINDOWS: &[Place] = &[
    own_prefix,
    around_named_compiler,
    of_previous_hipcc,
    around_compiler,
    on_search_path,
    active_wheels,
    windows_sdks,
    active_conda,
    other_wheels,
];

/// What the candidates depend on.
pub(crate) struct RootSearch<'a> {
    pub machine: &'a dyn Machine,
    /// The directory that holds the system's `opt` and `usr`.
    pub system_root: Path,
    /// Only called when the earlier places have failed, since it may have to search `PATH`.
    pub compiler_dirs: Box<dyn Fn() -> CompilerDirs + 'a>,
    /// Whether the user's settings chose that compiler.
    pub is_compiler_named: bool,
}

/// The directories that a backend's compiler points to.
#[derive(Default)]
pub(crate) struct CompilerDirs {
    pub roots: Vec<Path>,
    pub resources: Option<Path>,
}

impl RootSearch<'_> {
    pub(crate) fn candidates(&self) -> impl Iterator<Item = Sourced> {
        let os = self.machine.os();
        let places = match os {
            Os::Linux => LINUX,
            Os::Windows => WINDOWS,
        };
        let mut seen = HashSet::new();
        let is_new = move |it: &Sourced| seen.insert(os.fold(&it.path.with_slashes()));
        places.iter().flat_map(|place| place(self)).filter(is_new)
    }
}

/// The directory above the one that holds the running program.
pub(super) fn own_root(machine: &dyn Machine) -> Option<Path> {
    Some(machine.own_path()?.parent().parent())
}

/// Whether a `hipcc`, with its links resolved, is one of ours.
pub(crate) fn is_hipshim(machine: &dyn Machine, hipcc: &Path) -> bool {
    machine.exists(&hipcc.parent().join(machine.os().program("hipshim")))
}

pub(crate) fn guesses(paths: impl IntoIterator<Item = Path>, guess: Guess) -> Vec<Sourced> {
    let paths = paths.into_iter();
    paths.map(|path| Sourced::guess(path, guess)).collect()
}

fn own_prefix(search: &RootSearch) -> Vec<Sourced> {
    let machine = search.machine;
    let Some(root) = own_root(machine) else {
        return Vec::new();
    };
    let mut found = guesses([root.clone()], Guess::OwnPrefix);
    if wheels::are_likely_in(machine, &root) {
        found.extend(guesses(wheels::in_prefix(machine, &root), Guess::OwnWheel));
    }
    found
}

/// The install of the next `hipcc` on `PATH`, so that switching to hipshim does not change the
/// release. If there is none, any root whose `bin` is on `PATH`. The system's own hipcc ends the
/// search, and its prefix is tried later, in the usual order.
fn of_previous_hipcc(search: &RootSearch) -> Vec<Sourced> {
    let machine = search.machine;
    let own_dir = machine.own_path().map(|program| program.parent());
    let mut without_hipcc = Vec::new();
    for dir in &machine.settings().search_path {
        if Some(dir) == own_dir.as_ref() {
            continue;
        }
        let hipcc = dir.join(machine.os().program("hipcc"));
        if !machine.is_program(&hipcc) {
            without_hipcc.push(dir);
            continue;
        }
        let resolved = machine.resolved_or_same(&hipcc);
        let roots = roots_of_hipcc(machine, dir, &resolved);
        if !roots.is_empty() {
            return guesses(roots, Guess::PreviousHipcc);
        }
        if resolved.parent().parent().is_system_prefix() && !is_hipshim(machine, &resolved) {
            break;
        }
    }
    roots_with_programs(machine, without_hipcc)
}

/// The roots that a `hipcc` on `PATH` belongs to. As with AMD's hipcc, its resolved path decides.
/// If that is outside any install, the link's own directory decides. A wheel's hipcc is a launcher
/// in the prefix of its Python.
fn roots_of_hipcc(machine: &dyn Machine, dir: &Path, resolved: &Path) -> Vec<Path> {
    let prefix = resolved.parent().parent();
    let as_on_path = dir.parent();
    let root = root_above(&resolved.parent());
    if is_install(machine, &root) {
        let keeps_spelling = machine.same_file(&as_on_path, &root) && as_on_path.is_absolute();
        return vec![if keeps_spelling { as_on_path } else { root }];
    }
    if is_install(machine, &as_on_path) {
        return vec![machine.absolute(&as_on_path)];
    }
    // Every compile on a distribution comes by here, and /usr/lib is slow to list.
    if prefix.text() == "/usr" && !wheels::are_likely_in(machine, &prefix) {
        return Vec::new();
    }
    wheels::in_prefix(machine, &prefix)
}

fn around_named_compiler(search: &RootSearch) -> Vec<Sourced> {
    if search.is_compiler_named {
        around_compiler(search)
    } else {
        Vec::new()
    }
}

fn around_compiler(search: &RootSearch) -> Vec<Sourced> {
    let CompilerDirs { roots, resources } = (search.compiler_dirs)();
    let mut found = guesses(roots.clone(), Guess::AroundClang);
    for root in &roots {
        let siblings = spack::matching_hips(search.machine, root, spack::LLVM);
        found.extend(guesses(siblings, Guess::SpackSibling));
    }
    found.extend(guesses(resources, Guess::ResourceDir));
    found
}

fn system(search: &RootSearch) -> Vec<Sourced> {
    let opt = search.system_root.join("opt");
    let usr = search.system_root.join("usr");
    let releases = pattern::versioned(search.machine, &opt, "rocm-");

    let mut found = guesses([opt.join("rocm")], Guess::DefaultPlace);
    found.extend(guesses(releases.first().cloned(), Guess::NewestRelease));
    found.extend(guesses([usr.join("local"), usr], Guess::DefaultPlace));
    found
}

fn older_releases(search: &RootSearch) -> Vec<Sourced> {
    let opt = search.system_root.join("opt");
    let packages = pattern::expand(search.machine, &opt, "rocm/core-*");
    let releases = pattern::expand(search.machine, &opt, "rocm-*");

    let mut found = guesses(packages, Guess::TheRockPackage);
    found.extend(guesses(releases, Guess::OlderRelease));
    found
}

fn active_wheels(search: &RootSearch) -> Vec<Sourced> {
    let settings = search.machine.settings();
    let prefixes = settings.virtual_env.iter().chain(&settings.conda_prefix);
    let roots = prefixes.flat_map(|prefix| wheels::in_prefix(search.machine, prefix));
    guesses(roots, Guess::ActiveWheel)
}

fn active_conda(search: &RootSearch) -> Vec<Sourced> {
    guesses(
        search.machine.settings().conda_prefix.clone(),
        Guess::ActiveConda,
    )
}

/// The wheels of Pythons that are not the active environment: in hipshim's own prefix, on `PATH`,
/// in the user's `~/.local`, and the system's.
fn other_wheels(search: &RootSearch) -> Vec<Sourced> {
    let machine = search.machine;
    let settings = machine.settings();
    let mut prefixes = Vec::from_iter(own_root(machine));
    prefixes.extend(settings.search_path.iter().map(Path::parent));
    prefixes.retain(|prefix| !prefix.is_system_prefix());
    if !machine.os().is_windows() {
        prefixes.extend(settings.home.iter().map(|home| home.join(".local")));
        prefixes.extend(["usr/local", "usr"].map(|it| search.system_root.join(it)));
    }
    let roots = prefixes
        .iter()
        .flat_map(|prefix| wheels::in_prefix(machine, prefix));
    guesses(roots, Guess::OtherWheel)
}

fn on_search_path(search: &RootSearch) -> Vec<Sourced> {
    roots_with_programs(search.machine, &search.machine.settings().search_path)
}

/// The roots whose `bin` is one of `dirs`, and that have a version file.
fn roots_with_programs<'a>(
    machine: &dyn Machine,
    dirs: impl IntoIterator<Item = &'a Path>,
) -> Vec<Sourced> {
    let dirs = dirs.into_iter().filter(|dir| dir.name() == "bin");
    let roots = dirs
        .map(root_above)
        .filter(|root| is_install(machine, root));
    guesses(roots, Guess::SearchPath)
}

fn is_install(machine: &dyn Machine, root: &Path) -> bool {
    !root.is_system_prefix() && own_version(machine, root).is_some()
}

/// Where Windows' installers put their programs.
pub(crate) fn program_files(machine: &dyn Machine) -> Path {
    let named = machine.settings().program_files.clone();
    named.unwrap_or_else(|| machine.path(r"C:\Program Files"))
}

fn windows_sdks(search: &RootSearch) -> Vec<Sourced> {
    let machine = search.machine;
    let settings = machine.settings();
    let for_all_users = newest_first(machine, &program_files(machine));
    let per_user = settings
        .local_app_data
        .iter()
        .flat_map(|it| newest_first(machine, it));
    let therock = machine.path(r"C:\TheRock\build");

    let mut found = guesses(settings.numbered_sdks.clone(), Guess::NumberedVariable);
    found.extend(guesses(for_all_users, Guess::ProgramFiles));
    found.extend(guesses(per_user.chain([therock]), Guess::DefaultPlace));
    found
}

/// The HIP SDKs and TheRock's packages that an installer put under the directory.
fn newest_first(machine: &dyn Machine, dir: &Path) -> Vec<Path> {
    let places = ["AMD/ROCm/*", "AMD/ROCm/core-*"].into_iter();
    let mut roots: Vec<Path> = places
        .flat_map(|it| pattern::expand(machine, dir, it))
        .collect();
    roots.sort_by_cached_key(|root| Reverse(text::numbers(&root.name())));
    roots
}
