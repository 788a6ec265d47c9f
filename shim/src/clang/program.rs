//! A clang on disk, and what its names and folders tell without running it.

use bstr::ByteSlice;

use crate::base::machine::Machine;
use crate::base::origin::Guess;
use crate::base::origin::Sourced;
use crate::base::path::Path;
use crate::base::pattern;
use crate::base::{text, vars};
use crate::hip::layout;

#[derive(Clone, Debug)]
pub struct Clang {
    /// Run as it was found: it may be a wrapper that depends on its name.
    pub program: Sourced,
    resolved: Path,
    pub major: Option<u32>,
}

/// The ROCm root that clang deduces from the folder it is in.
pub fn root_above(folder: &Path) -> Path {
    let prefix = folder.parent();
    if prefix.name() != "llvm" && !prefix.name().starts_with(b"aomp") {
        return prefix;
    }
    let outer = prefix.parent();
    if outer.name() == "lib" {
        outer.parent()
    } else {
        outer
    }
}

fn plain_names(machine: &dyn Machine) -> [&'static str; 2] {
    if machine.os().is_windows() {
        ["clang.exe", "clang++.exe"]
    } else {
        ["clang++", "clang"]
    }
}

impl Clang {
    fn at(machine: &dyn Machine, program: Sourced) -> Self {
        let resolved = machine
            .resolve(&program.path)
            .unwrap_or_else(|| program.path.clone());
        let major = major_of(machine, &program.path, &resolved);
        Self {
            program,
            resolved,
            major,
        }
    }

    fn find(machine: &dyn Machine, folder: &Sourced, name: &str) -> Option<Self> {
        let path = folder.path.join(name);
        machine.is_program(&path).then(|| {
            Self::at(
                machine,
                Sourced {
                    path,
                    origin: folder.origin.clone(),
                },
            )
        })
    }

    /// The folder's `clang++` or `clang`.
    pub fn plain_in(machine: &dyn Machine, folder: &Sourced) -> Option<Self> {
        plain_names(machine)
            .iter()
            .find_map(|name| Self::find(machine, folder, name))
    }

    /// The folder's `clang++-N`.
    pub fn numbered_in(machine: &dyn Machine, folder: &Sourced, major: u32) -> Option<Self> {
        Self::find(
            machine,
            folder,
            &machine.os().program(&format!("clang++-{major}")),
        )
    }

    /// The folder's plain clang, then its numbered ones from the newest.
    pub fn all_in(machine: &dyn Machine, folder: &Sourced) -> Vec<Self> {
        let numbered = pattern::versioned(machine, &folder.path, "clang++-")
            .into_iter()
            .filter(|path| machine.is_program(path));
        let numbered = numbered.map(|path| {
            Self::at(
                machine,
                Sourced {
                    path,
                    origin: folder.origin.clone(),
                },
            )
        });
        Self::plain_in(machine, folder)
            .into_iter()
            .chain(numbered)
            .collect()
    }

    pub fn search_path(machine: &dyn Machine) -> Vec<Sourced> {
        machine
            .path_list(vars::PATH)
            .into_iter()
            .map(|folder| Sourced::guess(folder, Guess::SearchPath))
            .collect()
    }

    pub fn first_on_search_path(machine: &dyn Machine) -> Option<Self> {
        Self::search_path(machine)
            .iter()
            .filter_map(|folder| Self::plain_in(machine, folder))
            .find(|it| !it.is_us(machine))
    }

    /// The folders of a root that may hold a clang. With a major version, no folder is listed.
    pub fn folders_in(machine: &dyn Machine, root: &Sourced, major: Option<u32>) -> Vec<Sourced> {
        let paths = |place: &str| match major {
            Some(major) => vec![pattern::with_version(&root.path, place, major)],
            None => pattern::expand(machine, &root.path, place),
        };
        let places = layout::places(machine.os(), |layout| layout.clang);
        places
            .into_iter()
            .flat_map(paths)
            .map(|path| root.holding(path))
            .collect()
    }

    /// Whether this is one of our own programs under clang's name.
    pub fn is_us(&self, machine: &dyn Machine) -> bool {
        machine.own_path().is_some_and(|own| {
            let is_sibling =
                ["hipcc", "hipcxx"].map(|name| own.parent().join(machine.os().program(name)));
            is_sibling.contains(&self.resolved) || machine.same_file(&own, &self.resolved)
        })
    }

    /// An LLVM reads its own bitcode and older bitcode. An unknown version gets the benefit of the doubt.
    pub fn reads(&self, bitcode_major: Option<u32>) -> bool {
        self.major
            .zip(bitcode_major)
            .is_none_or(|(clang, bitcode)| clang >= bitcode)
    }

    pub fn is_older_than(&self, major: u32) -> bool {
        self.major.is_some_and(|own| own < major)
    }

    pub fn is_cxx_driver(&self) -> bool {
        self.program.path.name().contains_str("++")
    }

    /// The private prefixes around this clang, in the order in which it would search them itself.
    pub fn roots(&self) -> Vec<Path> {
        let folders = [self.program.path.parent(), self.resolved.parent()];
        let mut roots: Vec<Path> = Vec::new();
        for root in folders
            .iter()
            .map(root_above)
            .chain(folders.iter().map(Path::parent))
        {
            if !roots.contains(&root) && !root.is_system_prefix() {
                roots.push(root);
            }
        }
        roots
    }

    /// The folder that holds this same compiler under its plain name, and LLVM's other tools.
    pub fn tool_folder(&self, machine: &dyn Machine) -> Path {
        let has_plain_name = plain_names(machine)
            .iter()
            .any(|name| self.program.path.name() == *name);
        let (given, real) = (self.program.path.parent(), self.resolved.parent());
        let plain = machine.os().program("clang");
        let given_is_whole = has_plain_name && machine.is_program(&given.join(&plain));
        if !given_is_whole && machine.is_program(&real.join(&plain)) {
            real
        } else {
            given
        }
    }

    /// One of LLVM's tools, from beside this clang.
    pub fn tool(&self, machine: &dyn Machine, name: &str) -> Option<Path> {
        let file = machine.os().program(name);
        [self.program.path.parent(), self.resolved.parent()]
            .iter()
            .map(|folder| folder.join(&file))
            .find(|path| machine.is_program(path))
    }

    pub fn resource_folder(&self, machine: &dyn Machine) -> Option<Path> {
        let major = self.major?;
        let prefix = self.resolved.parent().parent();
        // Gentoo and Fedora keep it in /usr/lib/clang, outside the compiler's prefix.
        let outer = prefix.parent().parent();
        [
            prefix.join("lib/clang"),
            prefix.join("lib64/clang"),
            outer.join("clang"),
            outer.join("lib/clang"),
        ]
        .iter()
        .find_map(|versions| {
            // Up to clang 15 the folder has the full version.
            let exact = Some(versions.join(major.to_string()))
                .filter(|it| major >= 16 && machine.is_folder(it));
            exact.or_else(|| {
                let mut all = pattern::versioned(machine, versions, "").into_iter();
                all.find(|path| text::leading_number(&path.name()) == Some(major))
            })
        })
    }
}

fn major_of(machine: &dyn Machine, given: &Path, resolved: &Path) -> Option<u32> {
    let after = |path: &Path, stems: &[&str]| {
        let name = path.name();
        stems
            .iter()
            .find_map(|stem| text::leading_number(name.strip_prefix(stem.as_bytes())?))
    };
    let in_name = |path: &Path| after(path, &["clang-", "clang++-"]);
    let prefix = resolved.parent().parent();
    let of_resource_folder = |place: &str| {
        let all = pattern::versioned(machine, &prefix.join(place), "");
        let mut majors: Vec<u32> = all
            .iter()
            .filter_map(|path| text::leading_number(&path.name()))
            .collect();
        majors.dedup();
        // A shared prefix may hold several, and one that leads to ccache is not clang's at all.
        (majors.len() == 1 && resolved.name().contains_str("clang")).then(|| majors[0])
    };
    in_name(resolved)
        .or_else(|| in_name(given))
        .or_else(|| of_resource_folder("lib/clang"))
        .or_else(|| of_resource_folder("lib64/clang"))
        .or_else(|| after(&prefix, &["llvm-", "llvm"]))
        .or_else(|| text::parse(&prefix.name()).filter(|_| prefix.parent().name() == "llvm"))
}
