//! A clang on disk, and what its names and directories tell without running it.

use bstr::ByteSlice;

use super::capabilities::Capabilities;
use crate::base::{Os, Path, text};
use crate::machine::{Guess, Machine, Sourced, overlay, pattern};

/// One clang program.
#[derive(Clone, Debug)]
pub(crate) struct Clang {
    /// The path to run, with links unresolved: the program may be a wrapper that depends on its name.
    pub program: Sourced,
    resolved: Path,
    /// The directory of the overlay's stand-ins, if it was found through one of those.
    front: Option<Path>,
    pub major: Option<u32>,
    pub capabilities: Capabilities,
}

impl Clang {
    fn at(machine: &dyn Machine, mut program: Sourced) -> Option<Self> {
        if !machine.is_program(&program.path) {
            return None;
        }
        let mut resolved = machine.resolved_or_same(&program.path);
        let mut front = None;
        if let Some(real) = behind_stand_in(machine, &program.path, &resolved) {
            front = Some(program.path.parent());
            resolved = machine.resolved_or_same(&real);
            program.path = real;
        }
        let major = major_of(machine, &program.path, &resolved);
        let capabilities = Capabilities::of(major);
        Some(Self {
            program,
            resolved,
            front,
            major,
            capabilities,
        })
    }

    /// The same compiler under the name that makes it the C driver, if it has that name too.
    pub(crate) fn as_c_driver(&self, machine: &dyn Machine) -> Option<Self> {
        let name = self.program.path.name().replace("++", "");
        let path = self.program.path.parent().join(name);
        if !machine.is_program(&path) {
            return None;
        }
        let mut clang = self.clone();
        clang.program.path = path;
        Some(clang)
    }

    fn named(machine: &dyn Machine, dir: &Sourced, name: &str) -> Option<Self> {
        Self::at(machine, dir.with_path(dir.path.join(name)))
    }

    /// The directory's `clang++` or `clang`.
    pub(crate) fn plain_in(machine: &dyn Machine, dir: &Sourced) -> Option<Self> {
        let names = plain_names(machine.os());
        names.iter().find_map(|it| Self::named(machine, dir, it))
    }

    /// The directory's `clang++-N`.
    pub(crate) fn numbered_in(machine: &dyn Machine, dir: &Sourced, major: u32) -> Option<Self> {
        let name = machine.os().program(&format!("clang++-{major}"));
        Self::named(machine, dir, &name)
    }

    /// The directory's plain clang, then its numbered ones from the newest.
    pub(crate) fn all_in(machine: &dyn Machine, dir: &Sourced) -> Vec<Self> {
        let mut all = Vec::from_iter(Self::plain_in(machine, dir));
        for path in pattern::versioned(machine, &dir.path, "clang++-") {
            all.extend(Self::at(machine, dir.with_path(path)));
        }
        all
    }

    pub(crate) fn search_path(machine: &dyn Machine) -> Vec<Sourced> {
        let dirs = machine.settings().search_path.iter().cloned();
        let on_path = |dir: Path| Sourced::guess(dir, Guess::SearchPath);
        dirs.map(on_path).collect()
    }

    pub(crate) fn first_on_search_path(machine: &dyn Machine) -> Option<Self> {
        Self::search_path(machine)
            .iter()
            .filter_map(|dir| Self::plain_in(machine, dir))
            .find(|clang| !clang.is_hipshim(machine))
    }

    /// Whether this is one of our own programs under clang's name.
    pub(crate) fn is_hipshim(&self, machine: &dyn Machine) -> bool {
        let Some(own) = machine.own_path() else {
            return false;
        };
        let sibling = |name: &str| own.parent().join(machine.os().program(name));
        let siblings = ["hipcc", "hipcxx"].map(sibling);
        siblings.contains(&self.resolved) || machine.same_file(&own, &self.resolved)
    }

    pub(crate) fn is_cxx_driver(&self) -> bool {
        self.program.path.name().contains_str("++")
    }

    /// The directory that it was found in, and the one that its links lead to.
    pub(crate) fn dirs(&self) -> [Path; 2] {
        [self.program.path.parent(), self.resolved.parent()]
    }

    /// The directory that holds this same compiler under its plain name, and LLVM's other tools.
    pub(crate) fn tool_dir(&self, machine: &dyn Machine) -> Path {
        let plain = machine.os().program("clang");
        let has_clang = |dir: &Path| machine.is_program(&dir.join(&plain));
        let own_name = self.program.path.name();
        let has_plain_name = plain_names(machine.os()).iter().any(|it| own_name == *it);

        let [given, real] = self.dirs();
        let given_is_whole = has_plain_name && has_clang(&given);
        if !given_is_whole && has_clang(&real) {
            real
        } else {
            given
        }
    }

    /// The compiler directory that we report to other programs. In an overlay, it holds our
    /// stand-ins for clang.
    pub(crate) fn public_dir(&self, machine: &dyn Machine) -> Path {
        self.front.clone().unwrap_or_else(|| self.tool_dir(machine))
    }

    /// One of LLVM's tools, from beside this clang.
    pub(crate) fn tool(&self, machine: &dyn Machine, name: &str) -> Option<Path> {
        let file = machine.os().program(name);
        // The directory of a link such as `/usr/bin/clang-19` may have the tools of another version.
        let dirs = [self.tool_dir(machine)].into_iter().chain(self.dirs());
        dirs.map(|dir| dir.join(&file))
            .find(|path| machine.is_program(path))
    }

    pub(crate) fn resource_dir(&self, machine: &dyn Machine) -> Option<Path> {
        let major = self.major?;
        let prefix = self.resolved.parent().parent();
        // Gentoo and Fedora keep it in /usr/lib/clang, outside the compiler's prefix.
        let outer = prefix.parent().parent();
        let parents = [
            prefix.join("lib/clang"),
            prefix.join("lib64/clang"),
            outer.join("clang"),
            outer.join("lib/clang"),
        ];
        parents.iter().find_map(|parent| {
            let by_major = parent.join(major.to_string());
            if self.capabilities.names_resources_by_major && machine.is_dir(&by_major) {
                return Some(by_major);
            }
            let mut versions = pattern::versioned(machine, parent, "").into_iter();
            versions.find(|path| text::leading_number(&path.name()) == Some(major))
        })
    }
}

/// The real compiler, when a program is an overlay's link to its `hipcxx`.
fn behind_stand_in(machine: &dyn Machine, given: &Path, resolved: &Path) -> Option<Path> {
    if resolved.name() != machine.os().program("hipcxx") {
        return None;
    }
    let root = resolved.parent().parent();
    let tools = root.join(overlay::COMPILER_PREFIX).join("bin");
    let mut names = vec![given.name()];
    names.extend(plain_names(machine.os()).map(Into::into));
    let mut paths = names.iter().map(|name| tools.join(name));
    paths.find(|path| machine.is_program(path))
}

/// In the order of preference.
fn plain_names(os: Os) -> [&'static str; 2] {
    match os {
        Os::Linux => ["clang++", "clang"],
        Os::Windows => ["clang.exe", "clang++.exe"],
    }
}

fn major_of(machine: &dyn Machine, given: &Path, resolved: &Path) -> Option<u32> {
    const PROGRAM_STEMS: [&str; 2] = ["clang-", "clang++-"];
    let prefix = resolved.parent().parent();
    number_after(resolved, PROGRAM_STEMS)
        .or_else(|| number_after(given, PROGRAM_STEMS))
        .or_else(|| major_of_resources(machine, resolved, &prefix.join("lib/clang")))
        .or_else(|| major_of_resources(machine, resolved, &prefix.join("lib64/clang")))
        .or_else(|| major_of_prefix(&prefix))
}

fn number_after(path: &Path, stems: [&str; 2]) -> Option<u32> {
    let name = path.name();
    let number = |stem: &str| text::leading_number(name.strip_prefix(stem.as_bytes())?);
    stems.into_iter().find_map(number)
}

fn major_of_resources(machine: &dyn Machine, program: &Path, parent: &Path) -> Option<u32> {
    // A link that leads to ccache, say, is not in clang's prefix at all.
    if !program.name().contains_str("clang") {
        return None;
    }
    let versions = pattern::versioned(machine, parent, "");
    let major = |path: &Path| text::leading_number(&path.name());
    let mut majors: Vec<u32> = versions.iter().filter_map(major).collect();
    majors.dedup();
    // A shared prefix may hold several.
    match majors[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// Debian has `llvm-19`, Fedora `llvm19`, and Gentoo `llvm/19`.
fn major_of_prefix(prefix: &Path) -> Option<u32> {
    let is_gentoo = prefix.parent().name() == "llvm";
    let bare_number = text::parse(&prefix.name()).filter(|_| is_gentoo);
    number_after(prefix, ["llvm-", "llvm"]).or(bare_number)
}
