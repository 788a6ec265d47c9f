//! The search of glibc's loader, as ld.so(8) describes it.
//!
//! It loads libraries breadth first, and each name only once. So the first file to ask for the
//! runtime decides where it comes from, and that may be a library of the program.

use std::collections::{HashSet, VecDeque};

use bstr::{BString, ByteSlice};

use super::cache;
use super::need::{Dependencies, Found, Need, Source, is_runtime};
use crate::base::Path;
use crate::fatbin::file::Input;
use crate::hip::share::is_general_library;
use crate::machine::{Machine, pattern};
use crate::tools::inspect::formats::imports::Imports;

const CACHE_READ_LIMIT: usize = 16 << 20;

/// Real programs stay far below this. It bounds the time that a crafted one can take.
const LOOKUP_LIMIT: usize = 500_000;

pub(super) fn search(machine: &dyn Machine, file: &Path, imports: &Imports) -> Dependencies {
    // `$ORIGIN` comes from a program's real path, but from the unresolved path of a library.
    let path = if imports.is_program {
        machine.resolved_or_same(file)
    } else {
        machine.absolute(file)
    };
    let mut search = LoaderSearch::new(machine, &path);
    let mut waiting = VecDeque::from([Loaded::new(None, &path, imports.clone(), &[])]);
    let mut asked_for = HashSet::new();
    let mut all = Dependencies::default();
    while let Some(user) = waiting.pop_front() {
        for name in &user.imports.libraries {
            if !asked_for.insert(name.clone()) {
                continue;
            }
            let library = search.find(name, &user);
            if is_runtime(name) {
                all.runtimes.push(Need {
                    needed_by: user.name.clone(),
                    searched: true,
                    found: library.map(|(path, source, _)| Found::at(machine, path, source)),
                    ..Need::unsearched(name)
                });
            } else if let Some((path, _, imports)) = library {
                let name = Some(name.to_string());
                waiting.push_back(Loaded::new(name, &path, imports, &user.rpath));
                all.libraries.push(path);
            } else if !is_general_library(name) {
                all.missing.push(name.to_string());
            }
        }
    }
    all
}

/// A file whose own libraries are yet to be found.
struct Loaded {
    /// `None` for the file under inspection.
    name: Option<String>,
    origin: Path,
    imports: Imports,
    /// Its own RPATH, then those of the files that led to it.
    rpath: Vec<BString>,
    runpath: Vec<BString>,
}

impl Loaded {
    fn new(name: Option<String>, path: &Path, imports: Imports, inherited: &[BString]) -> Self {
        let origin = path.parent();
        let dirs = |list: Option<&BString>| list.map_or(Vec::new(), |it| dirs(it, &origin));
        // A RUNPATH turns the same file's RPATH off.
        let mut rpath = dirs(imports.rpath.as_ref().filter(|_| imports.runpath.is_none()));
        rpath.extend_from_slice(inherited);
        let runpath = dirs(imports.runpath.as_ref());
        Self {
            name,
            origin,
            imports,
            rpath,
            runpath,
        }
    }
}

struct LoaderSearch<'a> {
    machine: &'a dyn Machine,
    library_path: Vec<BString>,
    cache: Vec<u8>,
    system_dirs: Vec<BString>,
    lookups: usize,
}

impl<'a> LoaderSearch<'a> {
    fn new(machine: &'a dyn Machine, file: &Path) -> Self {
        let variable = machine.settings().loader_path_text.clone();
        let library_path = variable.unwrap_or_default().replace(";", ":");
        let root = machine.settings().system_root(machine.os());
        let cache = machine.read_start(&root.join("etc/ld.so.cache"), CACHE_READ_LIMIT);
        let in_root = |dir: String| [root.join(&dir), root.join("usr").join(&dir)];
        let system_dirs = library_dir_names().into_iter().flat_map(in_root);
        Self {
            machine,
            library_path: dirs(&library_path, &file.parent()),
            cache: cache.unwrap_or_default(),
            system_dirs: system_dirs.map(|dir| dir.to_word()).collect(),
            lookups: 0,
        }
    }

    fn find(&mut self, name: &[u8], user: &Loaded) -> Option<(Path, Source, Imports)> {
        if self.lookups > LOOKUP_LIMIT {
            return None;
        }
        let candidates = self.candidates(name, user);
        self.lookups += candidates.len();
        candidates.into_iter().find_map(|(path, source)| {
            let input = Input::open(&path).ok()??;
            let imports = Imports::read(input.region()).ok()??;
            // The loader passes over a library for another processor.
            (imports.machine == user.imports.machine).then_some((path, source, imports))
        })
    }

    /// In the order in which they are tried.
    fn candidates(&self, name: &[u8], user: &Loaded) -> Vec<(Path, Source)> {
        let machine = self.machine;
        if name.contains(&b'/') {
            let paths = expand(name, &user.origin).into_iter();
            return paths
                .map(|path| (machine.path(path), Source::Named))
                .collect();
        }
        let inside = |dirs: &[BString], source: Source| -> Vec<(Path, Source)> {
            let candidate = |dir| (machine.path(dir).join(name), source);
            dirs.iter().map(candidate).collect()
        };

        let mut candidates = Vec::new();
        if user.imports.runpath.is_none() {
            candidates.extend(inside(&user.rpath, Source::Rpath));
        }
        candidates.extend(inside(&self.library_path, Source::LdLibraryPath));
        candidates.extend(inside(&user.runpath, Source::Runpath));
        let mut cached = cache::paths_of(&self.cache, name);
        if user.imports.skips_default_dirs {
            cached.retain(|path| !self.system_dirs.iter().any(|it| path.starts_with(it)));
        }
        candidates.extend(
            cached
                .iter()
                .map(|path| (machine.path(path), Source::Cache)),
        );
        if !user.imports.skips_default_dirs {
            candidates.extend(inside(&self.system_dirs, Source::SystemDir));
        }
        candidates
    }
}

/// What `$LIB` is on Debian, on Fedora and on Arch.
fn library_dir_names() -> [String; 3] {
    [
        format!("lib/{}", pattern::triplet()),
        "lib64".into(),
        "lib".into(),
    ]
}

/// The directories of a search path. An empty entry is the current directory.
fn dirs(list: &[u8], origin: &Path) -> Vec<BString> {
    if list.is_empty() {
        return Vec::new();
    }
    let entries = list
        .split_str(":")
        .map(|it| if it.is_empty() { b"." } else { it });
    entries.flat_map(|entry| expand(entry, origin)).collect()
}

/// The paths that an entry may stand for.
fn expand(entry: &[u8], origin: &Path) -> Vec<BString> {
    let substitute = |text: &[u8], token: &str, value: &[u8]| {
        let text = text.replace(format!("${{{token}}}"), value);
        text.replace(format!("${token}"), value)
    };
    let entry = substitute(entry, "PLATFORM", std::env::consts::ARCH.as_bytes());
    let with_lib = library_dir_names().map(|it| substitute(&entry, "LIB", it.as_bytes()));
    let mut paths =
        Vec::from(with_lib.map(|it| BString::from(substitute(&it, "ORIGIN", origin.text()))));
    paths.dedup();
    paths
}
