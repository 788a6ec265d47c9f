//! What the generated Ninja files or Makefiles do with each compiler.
//!
//! Only these files show every launcher and flag, whether the cache, a toolchain file or the project set it.

use std::collections::HashMap;

use bstr::{BStr, BString, ByteSlice};

use super::variables::read_text;
use crate::base::{Os, Path};
use crate::machine::Machine;

const LANGUAGES: [&str; 2] = ["CXX", "HIP"];

/// FindHIP's rules print this.
const FIND_HIP_MARK: &str = "Building HIPCC object";

/// The compile rules of a whole build.
#[derive(Default)]
pub(super) struct Rules {
    /// One for each language and command.
    pub usages: Vec<Usage>,
    pub uses_find_hip: bool,
}

/// How the build compiles some sources of one language.
#[derive(Clone, Default)]
pub(super) struct Usage {
    pub language: &'static str,
    /// The words before a source's own flags: perhaps a launcher, the compiler, and a few options.
    pub command: Vec<BString>,
    /// The variables that a launcher such as `cmake -E env` sets.
    pub variables: Vec<(BString, BString)>,
    /// The flags of the first source that has `-x hip`, else of the first source.
    pub flags: Option<Vec<BString>>,
}

impl Rules {
    /// `None` for another generator, and when CMake did not get as far as generating.
    /// `made_in` is where the directory was at that time.
    pub(super) fn read(machine: &dyn Machine, dir: &Path, made_in: &Path) -> Option<Self> {
        let mut rules = Self::default();
        if machine.is_file(&dir.join("build.ninja")) {
            let mut by_rule = HashMap::new();
            for file in ninja_files(machine, dir) {
                rules.add_ninja_file(machine.os(), &read_text(machine, &file)?, &mut by_rule);
            }
        } else if machine.is_file(&dir.join("CMakeFiles/Makefile2")) {
            for target in target_dirs(machine, dir, made_in)? {
                // Targets such as `install` have neither `build.make` nor `flags.make`.
                let read = |name: &str| read_text(machine, &target.join(name)).unwrap_or_default();
                rules.add_makefiles(machine.os(), &read("build.make"), &read("flags.make"));
            }
        } else {
            return None;
        }
        Some(rules)
    }

    /// `by_rule` maps a rule's name to its index in `usages`.
    fn add_ninja_file(&mut self, os: Os, content: &[u8], by_rule: &mut HashMap<BString, usize>) {
        self.uses_find_hip |= content.contains_str(FIND_HIP_MARK);
        let mut rule = None;
        for line in content.lines() {
            if line.starts_with(b"rule ") || line.starts_with(b"build ") {
                rule = compile_rule(line);
            }
            let (Some((language, rule)), Some((name, value))) = (rule, line.split_once_str(" = "))
            else {
                continue;
            };
            let usage = by_rule.get(rule).map(|index| &mut self.usages[*index]);
            // CMake 3.25 writes the launcher into the rule, and CMake 4 beside each source.
            match (name.trim_ascii(), usage) {
                (b"command", _) => {
                    let command = value.split_str("$DEFINES").next().unwrap_or(value);
                    let command = command
                        .replace("${LAUNCHER}", "")
                        .replace("${CODE_CHECK}", "");
                    by_rule.insert(rule.into(), self.add(os, language, &command));
                }
                (b"LAUNCHER", Some(usage)) if usage.variables.is_empty() => {
                    usage.variables = launcher_variables(&words(os, value));
                }
                (b"FLAGS", Some(usage)) => usage.add_flags(os, value),
                _ => {}
            }
        }
    }

    /// Adds the rules in one target's `build.make` and `flags.make`.
    fn add_makefiles(&mut self, os: Os, recipes: &[u8], flags: &[u8]) {
        self.uses_find_hip |= recipes.contains_str(FIND_HIP_MARK);
        for language in LANGUAGES {
            let command_end = format!("$({language}_DEFINES)");
            let Some((command, _)) = recipes
                .lines()
                .find_map(|it| it.split_once_str(&command_end))
            else {
                continue;
            };
            let after_cd = command.rsplit_str(" && ").next().unwrap_or(command);
            let index = self.add(os, language, after_cd);
            let variable = format!("{language}_FLAGS = ");
            for flags in flags
                .lines()
                .filter_map(|it| it.strip_prefix(variable.as_bytes()))
            {
                self.usages[index].add_flags(os, flags);
            }
        }
    }

    /// Gives the index of the command's usage.
    fn add(&mut self, os: Os, language: &'static str, command: &[u8]) -> usize {
        let command = words(os, command);
        let known = self
            .usages
            .iter()
            .position(|it| it.language == language && it.command == command);
        known.unwrap_or_else(|| {
            self.usages.push(Usage {
                language,
                variables: launcher_variables(&command),
                command,
                flags: None,
            });
            self.usages.len() - 1
        })
    }
}

impl Usage {
    fn add_flags(&mut self, os: Os, text: &[u8]) {
        if self.compiles_as_hip() {
            return;
        }
        let flags = words(os, text);
        if self.flags.is_none() || has_x_hip(&flags) {
            self.flags = Some(flags);
        }
    }

    /// The compiler that the command runs, unless that is the `recorded` compiler.
    pub(super) fn other_compiler(&self, machine: &dyn Machine, recorded: &Path) -> Option<Path> {
        let is_operand = |word: &&BString| !word.starts_with(b"-") && !word.starts_with(b"$");
        let operands = self.command.iter().filter(is_operand);
        let located = |word: &BString| match machine.path(word) {
            path if path.is_absolute() => Some(path),
            _ => machine.find_program(word),
        };
        let mut programs: Vec<Path> = operands.clone().filter_map(located).collect();
        // The names must match too, since several compilers' names link to our one `hipcxx`.
        let is_recorded = |it: &Path| {
            it == recorded || (it.name() == recorded.name() && machine.same_file(it, recorded))
        };
        if programs.iter().any(is_recorded) {
            return None;
        }
        programs.retain(|it| !machine.is_dir(it));
        programs
            .pop()
            .or_else(|| Some(machine.path({ operands }.next_back()?)))
    }

    /// Whether the flags have `-x hip`, which CMake's `hip::device` target adds.
    pub(super) fn compiles_as_hip(&self) -> bool {
        self.flags.as_deref().is_some_and(has_x_hip)
    }
}

/// The language and name of the compile rule that a `rule` or `build` line mentions, if any.
fn compile_rule(line: &[u8]) -> Option<(&'static str, &BStr)> {
    line.split_str(" ").find_map(|word| {
        let is_compiled = |it: &&str| word.starts_with_str(format!("{it}_COMPILER__"));
        Some((LANGUAGES.into_iter().find(is_compiled)?, word.as_bstr()))
    })
}

fn has_x_hip(flags: &[BString]) -> bool {
    flags.iter().any(|flag| flag == "-xhip") || flags.windows(2).any(|pair| pair == ["-x", "hip"])
}

/// `rules.ninja` comes first, since the other files refer to its rules.
fn ninja_files(machine: &dyn Machine, dir: &Path) -> Vec<Path> {
    let inner = dir.join("CMakeFiles");
    let mut names = machine.sorted_list(&inner);
    names.retain(|name| name.ends_with(b".ninja"));
    names.sort_by_key(|name| name != "rules.ninja");
    let files = names.iter().map(|name| inner.join(name));
    files.chain([dir.join("build.ninja")]).collect()
}

fn target_dirs(machine: &dyn Machine, dir: &Path, made_in: &Path) -> Option<Vec<Path>> {
    let list = read_text(machine, &dir.join("CMakeFiles/TargetDirectories.txt"))?;
    let inside = |line: &[u8]| Some(dir.join(line.strip_prefix(&**made_in.text())?));
    Some(list.lines().filter_map(inside).collect())
}

/// Make and Ninja both escape `$` as `$$`.
fn words(os: Os, text: &[u8]) -> Vec<BString> {
    let words = os.split_shell_words(&text.replace("$$", "$"));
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
