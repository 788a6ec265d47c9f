//! What the generated Ninja files or Makefiles do with each compiler.
//!
//! Only these show a launcher or a flag wherever it was set: in the cache, in a toolchain file or
//! in the project.

use bstr::{BString, ByteSlice};

use super::variables::read_text;
use crate::base::{Machine, Path};

/// FindHIP's rules print this.
const FIND_HIP_MARK: &str = "Building HIPCC object";

/// The compile rules of a whole build.
#[derive(Default)]
pub struct Rules {
    pub cxx: Option<Usage>,
    pub hip: Option<Usage>,
    pub uses_find_hip: bool,
}

/// How the build compiles the sources of one language.
#[derive(Clone, Default)]
pub struct Usage {
    /// The variables that a launcher such as `cmake -E env` sets.
    pub variables: Vec<(BString, BString)>,
    /// Those of the first source that has `-x hip`, else of the first source.
    pub flags: Option<Vec<BString>>,
}

/// The part of a compile rule that a line holds.
enum Part<'a> {
    /// It starts with the launcher, if there is one.
    Command(&'a [u8]),
    Flags(&'a [u8]),
}

impl Rules {
    /// `None` for another generator, and when CMake did not get as far as generating.
    /// `made_in` is where the directory was at that time.
    pub fn read(machine: &dyn Machine, dir: &Path, made_in: &Path) -> Option<Self> {
        let mut rules = Self::default();
        if machine.is_file(&dir.join("build.ninja")) {
            for file in ninja_files(machine, dir) {
                rules.add_ninja_file(machine, &read_text(machine, &file)?);
            }
        } else if machine.is_file(&dir.join("CMakeFiles/Makefile2")) {
            for target in target_dirs(machine, dir, made_in)? {
                for name in ["build.make", "flags.make"] {
                    // Targets such as `install` have neither.
                    let content = read_text(machine, &target.join(name)).unwrap_or_default();
                    rules.add_makefile(machine, &content);
                }
            }
        } else {
            return None;
        }
        Some(rules)
    }

    fn add_ninja_file(&mut self, machine: &dyn Machine, content: &[u8]) {
        self.uses_find_hip |= content.contains_str(FIND_HIP_MARK);
        let mut language = None;
        for line in content.lines() {
            if line.starts_with(b"rule ") || line.starts_with(b"build ") {
                let is_compiled = |it: &&str| line.contains_str(format!(" {it}_COMPILER__"));
                language = ["CXX", "HIP"].into_iter().find(is_compiled);
            }
            let (Some(language), Some((name, value))) = (language, line.split_once_str(" = "))
            else {
                continue;
            };
            // CMake 3.25 writes the launcher into the rule, and CMake 4 beside each source.
            match name.trim_ascii() {
                b"command" | b"LAUNCHER" => self.add(machine, language, Part::Command(value)),
                b"FLAGS" => self.add(machine, language, Part::Flags(value)),
                _ => {}
            }
        }
    }

    fn add_makefile(&mut self, machine: &dyn Machine, content: &[u8]) {
        self.uses_find_hip |= content.contains_str(FIND_HIP_MARK);
        for language in ["CXX", "HIP"] {
            let flags_variable = format!("{language}_FLAGS = ");
            let command_end = format!("$({language}_DEFINES)");
            for line in content.lines() {
                if let Some(flags) = line.strip_prefix(flags_variable.as_bytes()) {
                    self.add(machine, language, Part::Flags(flags));
                } else if let Some((command, _)) = line.split_once_str(&command_end) {
                    self.add(machine, language, Part::Command(command));
                }
            }
        }
    }

    fn add(&mut self, machine: &dyn Machine, language: &str, part: Part) {
        let usage = match language {
            "CXX" => self.cxx.get_or_insert_default(),
            _ => self.hip.get_or_insert_default(),
        };
        match part {
            Part::Command(text) if usage.variables.is_empty() => {
                usage.variables = launcher_variables(&words(machine, text));
            }
            Part::Flags(text) if !usage.compiles_as_hip() => {
                let flags = words(machine, text);
                if usage.flags.is_none() || has_x_hip(&flags) {
                    usage.flags = Some(flags);
                }
            }
            _ => {}
        }
    }
}

impl Usage {
    /// As `hip::device` has it.
    pub fn compiles_as_hip(&self) -> bool {
        self.flags.as_deref().is_some_and(has_x_hip)
    }
}

fn has_x_hip(flags: &[BString]) -> bool {
    flags.iter().any(|flag| flag == "-xhip") || flags.windows(2).any(|pair| pair == ["-x", "hip"])
}

fn ninja_files(machine: &dyn Machine, dir: &Path) -> Vec<Path> {
    let inner = dir.join("CMakeFiles");
    let mut names = machine.sorted_list(&inner);
    names.retain(|name| name.ends_with(b".ninja"));
    let mut files = vec![dir.join("build.ninja")];
    files.extend(names.iter().map(|name| inner.join(name)));
    files
}

fn target_dirs(machine: &dyn Machine, dir: &Path, made_in: &Path) -> Option<Vec<Path>> {
    let list = read_text(machine, &dir.join("CMakeFiles/TargetDirectories.txt"))?;
    let inside = |line: &[u8]| Some(dir.join(line.strip_prefix(&**made_in.text())?));
    Some(list.lines().filter_map(inside).collect())
}

/// Both Make and Ninja write `$` twice.
fn words(machine: &dyn Machine, text: &[u8]) -> Vec<BString> {
    let words = machine.os().split_shell_words(&text.replace("$$", "$"));
    words.unwrap_or_default()
}

/// The `NAME=value` words that follow `env`.
fn launcher_variables(command: &[BString]) -> Vec<(BString, BString)> {
    let is_env = |word: &BString| word == "env" || word.ends_with(b"/env");
    let after_env = command.iter().skip_while(|word| !is_env(word)).skip(1);
    let pairs = after_env.map_while(|word| word.split_once_str("="));
    pairs
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}
