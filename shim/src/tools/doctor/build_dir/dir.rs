//! A CMake build directory, as CMake left it.

use bstr::{BString, ByteSlice};

use super::generated::Rules;
use super::variables::{Variables, read_text};
use crate::base::{Diagnostic, Path, Result};
use crate::machine::Machine;

const CACHE_FILE: &str = "CMakeCache.txt";
const TOOLCHAIN_FILE: &str = "CMAKE_TOOLCHAIN_FILE";
const CHOOSE_THE_COMPILERS: [&str; 3] =
    [TOOLCHAIN_FILE, "CMAKE_CXX_COMPILER", "CMAKE_HIP_COMPILER"];

/// A build directory's CMake cache and generated rules.
pub(super) struct BuildDir<'a> {
    pub machine: &'a dyn Machine,
    pub path: Path,
    pub cache: Variables,
    /// The version of the CMake that configured the directory.
    pub version: String,
    pub rules: Option<Rules>,
}

impl<'a> BuildDir<'a> {
    pub(super) fn read(machine: &'a dyn Machine, typed: &Path) -> Result<Self> {
        let refuse = |cause: &str| {
            let fix = "name the directory that you gave to cmake -B, once it is configured";
            Diagnostic::cannot("read CMake build directory", typed, cause).fix(fix)
        };
        let path = machine.absolute(typed);
        if !machine.exists(&path) {
            return Err(refuse("it does not exist"));
        }
        if !machine.is_dir(&path) {
            return Err(refuse("it is not a directory"));
        }
        let Some(content) = read_text(machine, &path.join(CACHE_FILE)) else {
            return Err(refuse(&format!("it has no readable {CACHE_FILE}")));
        };
        let cache = Variables::of_cache(machine.os(), &content);
        let made_in = cache.path("CMAKE_CACHEFILE_DIR");
        let (Some(version), Some(made_in)) = (cmake_version(&cache), made_in) else {
            return Err(refuse(&format!(
                "its {CACHE_FILE} is cut short, or is not CMake's"
            )));
        };
        let rules = Rules::read(machine, &path, &made_in);
        Ok(Self {
            machine,
            path,
            cache,
            version,
            rules,
        })
    }

    /// What CMake detected about a language's compiler. CMake does that only on the first configure.
    pub(super) fn compiler_facts(&self, language: &str) -> Variables {
        // Other CMake versions may have left directories here too. A name may have a suffix, as in
        // `4.1.0-rc2`.
        let is_current =
            |name: &BString| name.split_str("-").next() == Some(self.version.as_bytes());
        let inner = self.path.join("CMakeFiles");
        let names = self.machine.sorted_list(&inner).into_iter();
        let mut scripts = names.filter(is_current).filter_map(|name| {
            let file = inner
                .join(name)
                .join(format!("CMake{language}Compiler.cmake"));
            read_text(self.machine, &file)
        });
        Variables::of_script(self.machine.os(), &scripts.next().unwrap_or_default())
    }

    /// What the compilers printed when CMake tested them.
    pub(super) fn log(&self) -> Vec<u8> {
        let logs = [
            "CMakeFiles/CMakeConfigureLog.yaml",
            "CMakeFiles/CMakeOutput.log",
        ];
        logs.iter()
            .find_map(|it| read_text(self.machine, &self.path.join(it)))
            .unwrap_or_default()
    }

    pub(super) fn toolchain_file(&self) -> Option<Path> {
        self.cache.path(TOOLCHAIN_FILE)
    }

    /// Advice to run `cmake --fresh` with these definitions. Without `--fresh`, CMake keeps its
    /// cached choices.
    pub(super) fn afresh(&self, definitions: &[(&str, &Path)]) -> String {
        let mut command: Vec<BString> = vec!["cmake".into(), "--fresh".into()];
        if let Some(source) = self.cache.text("CMAKE_HOME_DIRECTORY") {
            command.extend(["-S".into(), source.to_owned()]);
        }
        command.extend(["-B".into(), self.path.to_word()]);
        if let Some(generator) = self.cache.text("CMAKE_GENERATOR") {
            command.extend(["-G".into(), generator.to_owned()]);
        }
        for name in CHOOSE_THE_COMPILERS {
            let is_redefined = definitions.iter().any(|(defined, _)| *defined == name);
            // With `CXX="ccache hipcc"` the variable holds only `ccache`, which is no use without `_ARG1`.
            let has_words = self.cache.text(&format!("{name}_ARG1")).is_some();
            // A bare name is looked for again, on `PATH` or among the sources.
            let is_gone = |file: &Path| file.is_absolute() && !self.machine.exists(file);
            if let Some(value) = self.cache.path(name)
                && !is_gone(&value)
                && !is_redefined
                && !has_words
            {
                command.push(value.after(&format!("-D{name}=")));
            }
        }
        for (name, value) in definitions {
            command.push(value.after(&format!("-D{name}=")));
        }
        let line = self.machine.os().shell_line(&command);
        format!("configure afresh, adding your other options: {line}")
    }
}

fn cmake_version(cache: &Variables) -> Option<String> {
    let part = |name: &str| cache.text(&format!("CMAKE_CACHE_{name}_VERSION"));
    let (major, minor, patch) = (part("MAJOR")?, part("MINOR")?, part("PATCH")?);
    Some(format!("{major}.{minor}.{patch}"))
}
