//! Which config files a clang reads.
//!
//! The choice depends on two things that are compiled into clang: its default triple, and any
//! config directories besides its own. A file that depends on either is *uncertain*, and so is a
//! file that an uncertain one would hide.

use std::env::consts::ARCH;

use bstr::{BStr, ByteSlice};
use serde::Serialize;

use crate::base::{Os, Path};
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::cmdline::{Arg, Query};
use crate::machine::Machine;

/// What follows the architecture in the default triples of the builds that we know.
const LINUX_TRIPLES: &[&str] = &[
    "unknown-linux-gnu",
    "pc-linux-gnu",
    "redhat-linux-gnu",
    "conda-linux-gnu",
    "suse-linux",
];
const WINDOWS_TRIPLES: &[&str] = &["pc-windows-msvc"];

/// A config file, and how sure we are that clang reads it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ConfigFile {
    pub path: Path,
    #[serde(rename = "certain")]
    pub is_certain: bool,
    /// Whether it is read with no `--config`.
    #[serde(rename = "default")]
    pub is_default: bool,
}

/// The directories in which one clang looks, in order.
pub(super) struct ConfigSearch<'a> {
    pub machine: &'a dyn Machine,
    pub clang: &'a Clang,
    dirs: Vec<Dir>,
}

struct Dir {
    path: Path,
    is_certain: bool,
}

impl<'a> ConfigSearch<'a> {
    pub(super) fn new(machine: &'a dyn Machine, clang: &'a Clang, args: &[Arg]) -> Self {
        let mut search = Self {
            machine,
            clang,
            dirs: Vec::new(),
        };
        let settings = machine.settings();
        // Gentoo and Fedora build their clangs with these.
        let in_home = |home: &Path| home.join(".config/clang");
        let usual_user_dirs = settings.home.iter().map(in_home).collect();
        let system_dir = settings.system_root(machine.os()).join("etc/clang");
        let numbered = clang.major.map(|major| system_dir.join(major.to_string()));
        let usual_system_dirs = [system_dir].into_iter().chain(numbered).collect();
        search.add_dirs(args.value(opt::config_user_dir_EQ), usual_user_dirs);
        search.add_dirs(args.value(opt::config_system_dir_EQ), usual_system_dirs);

        let [given, resolved] = clang.dirs();
        let resolves_itself = args.switch(opt::canonical_prefixes, opt::no_canonical_prefixes);
        let path = if resolves_itself == Some(false) {
            given
        } else {
            resolved
        };
        search.dirs.push(Dir {
            path,
            is_certain: true,
        });
        search
    }

    /// The directory that an option names, else those of the usual ones that exist.
    fn add_dirs(&mut self, named: Option<&BStr>, usual: Vec<Path>) {
        let is_certain = named.is_some();
        let mut paths = match named {
            Some(dir) => vec![self.with_home(dir)],
            None => usual,
        };
        paths.retain(|path| self.machine.is_dir(path) && !path.text().is_empty());
        self.dirs
            .extend(paths.into_iter().map(|path| Dir { path, is_certain }));
    }

    fn with_home(&self, dir: &[u8]) -> Path {
        match (dir.strip_prefix(b"~/"), &self.machine.settings().home) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.machine.path(dir),
        }
    }

    /// `<triple>-<mode>.cfg` alone; else `<mode>.cfg` and `<triple>.cfg`.
    pub(super) fn default_files(&self, args: &[Arg], is_cxx: bool) -> Vec<ConfigFile> {
        if self.machine.settings().refuses_default_config || args.has(opt::no_default_config) {
            return Vec::new();
        }
        let modes = self.modes(args, is_cxx);
        let (triples, is_triple_certain) = self.triples(args);
        let by_triple = |name: &dyn Fn(&String) -> Vec<String>| {
            let files = triples
                .iter()
                .flat_map(|triple| self.first_of(name(triple)))
                .collect();
            certain_only_if(is_triple_certain, files)
        };

        let mut files = by_triple(&|triple| {
            modes
                .iter()
                .map(|mode| format!("{triple}-{mode}.cfg"))
                .collect()
        });
        if !files.iter().any(|file| file.is_certain) {
            let mut others =
                self.first_of(modes.iter().map(|mode| format!("{mode}.cfg")).collect());
            others.extend(by_triple(&|triple| vec![format!("{triple}.cfg")]));
            files.extend(certain_only_if(files.is_empty(), others));
        }
        for file in &mut files {
            file.is_default = true;
        }
        certain_only_if(self.clang.capabilities.surely_reads_default_config, files)
    }

    /// The file that `--config` names. A name with no directory is searched for.
    pub(super) fn named_file(&self, name: &[u8]) -> Vec<ConfigFile> {
        if self.has_dir(name) {
            let path = self.machine.absolute(&self.machine.path(name));
            return vec![ConfigFile {
                path,
                is_certain: true,
                is_default: false,
            }];
        }
        let mut name = name.to_str_lossy().into_owned();
        if self.clang.capabilities.appends_config_extension && !name.ends_with(".cfg") {
            name += ".cfg";
        }
        self.first_of(vec![name])
    }

    pub(super) fn has_dir(&self, name: &[u8]) -> bool {
        name.iter()
            .any(|&byte| self.machine.os().is_separator(byte))
    }

    /// The driver's mode, then the program's name if that differs.
    fn modes(&self, args: &[Arg], is_cxx: bool) -> Vec<&'static str> {
        let name_of = |is_cxx: bool| if is_cxx { "clang++" } else { "clang" };
        let mode = match args.value(opt::driver_mode_EQ).map(|mode| mode.as_bytes()) {
            Some(b"g++") => "clang++",
            Some(b"gcc") => "clang",
            Some(b"cpp") => "clang-cpp",
            _ => name_of(is_cxx),
        };
        let mut modes = vec![mode, name_of(self.clang.is_cxx_driver())];
        modes.dedup();
        modes
    }

    /// The triples that clang may be compiling for, and whether we know.
    fn triples(&self, args: &[Arg]) -> (Vec<String>, bool) {
        let Some(given) = args.nonempty_value(opt::target_EQ) else {
            let systems = match self.machine.os() {
                Os::Linux => LINUX_TRIPLES,
                Os::Windows => WINDOWS_TRIPLES,
            };
            return (
                systems.iter().map(|it| format!("{ARCH}-{it}")).collect(),
                false,
            );
        };
        let given = given.to_string();
        match given.split_once('-') {
            // Clang puts in the vendor that is left out.
            Some((arch, system)) if system.starts_with("linux") => {
                (vec![format!("{arch}-unknown-{system}")], true)
            }
            _ => {
                let is_whole = given.matches('-').count() >= 2;
                (vec![given], is_whole)
            }
        }
    }

    /// The first of the names that any directory has. Several files, if a directory is uncertain.
    fn first_of(&self, names: Vec<String>) -> Vec<ConfigFile> {
        let mut files = Vec::new();
        for name in &names {
            for dir in &self.dirs {
                // Absolute, so that `<CFGDIR>` stays right when a file in another directory
                // includes this one.
                let path = self.machine.absolute(&dir.path.join(name));
                if !self.machine.is_file(&path) {
                    continue;
                }
                files.push(ConfigFile {
                    path,
                    is_certain: dir.is_certain && files.is_empty(),
                    is_default: false,
                });
                if dir.is_certain {
                    return files;
                }
            }
        }
        files
    }
}

fn certain_only_if(condition: bool, mut files: Vec<ConfigFile>) -> Vec<ConfigFile> {
    for file in &mut files {
        file.is_certain &= condition;
    }
    files
}
