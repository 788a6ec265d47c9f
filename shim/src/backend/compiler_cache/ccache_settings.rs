//! The settings with which ccache would answer without our digest.

use bstr::{BString, ByteSlice};

use super::caller::Process;
use crate::backend::plan::LineMarker;
use crate::base::{Diagnostic, Machine, Path, Probe, Result};

/// Those of one ccache, the weakest source first.
pub struct Settings(Vec<Setting>);

struct Setting {
    origin: BString,
    name: BString,
    value: BString,
}

impl Settings {
    pub fn of_caller(machine: &dyn Machine, probe: &dyn Probe, ccache: Option<&Process>) -> Self {
        let program = ccache
            .and_then(Process::program)
            .or_else(|| machine.find_program(b"ccache"));
        let mut settings = program.map_or(Self(Vec::new()), |it| Self::of_program(probe, &it));
        let words = ccache.map(Process::words).unwrap_or_default();
        settings
            .0
            .extend(words.iter().skip(1).map_while(|word| Setting::typed(word)));
        settings
    }

    pub fn of_program(probe: &dyn Probe, ccache: &Path) -> Self {
        let answer = probe.ask(ccache, &["--show-config".into()]);
        let lines = answer.iter().flat_map(|it| it.stdout.lines());
        Self(lines.filter_map(Setting::shown).collect())
    }

    /// Fails if ccache, as the launcher, would not hash the option that has our digest.
    pub fn check_launcher(&self, option: &str) -> Result<()> {
        let covers_it = |pattern: &[u8]| {
            pattern.strip_suffix(b"*").is_some_and(|it| {
                option.as_bytes().starts_with(it) || it.starts_with(option.as_bytes())
            })
        };
        match self
            .get("ignore_options")
            .filter(|it| it.value.split_str(" ").any(covers_it))
        {
            Some(setting) => {
                Err(setting.refusal("would miss a change of GPU code", "CCACHE_IGNOREOPTIONS="))
            }
            None => self.check(false),
        }
    }

    /// Fails if ccache compiles without having asked for the preprocessed source, or compiles that.
    pub fn check(&self, lists_dependencies: bool) -> Result<()> {
        let is_direct = self.with("direct_mode", "false").is_none();
        if let Some(setting) = self
            .with("depend_mode", "true")
            .filter(|_| is_direct && lists_dependencies)
        {
            let harm = "would return this object after a change of GPU or install";
            return Err(setting.refusal(harm, "CCACHE_NODEPEND=1"));
        }
        match self.with("run_second_cpp", "false") {
            Some(setting) => {
                Err(setting.refusal("would compile one pass's text for all", "CCACHE_CPP2=1"))
            }
            None => Ok(()),
        }
    }

    pub fn line_marker(&self, machine: &dyn Machine) -> LineMarker {
        let own_path = machine
            .own_path()
            .map(|it| it.to_word())
            .unwrap_or_default();
        let covers_us = |prefix: &[u8]| {
            !prefix.is_empty() && own_path.starts_with(prefix.strip_suffix(b"*").unwrap_or(prefix))
        };
        let ignored = self.get("ignore_headers_in_manifest");
        let ignores_us = ignored.is_some_and(|it| it.value.split_str(":").any(covers_us));
        let is_direct = self.with("direct_mode", "false").is_none();
        if is_direct && (ignores_us || self.with("sloppiness", "time_macros").is_some()) {
            LineMarker::MissingFile
        } else {
            LineMarker::OwnProgram
        }
    }

    fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().rfind(|setting| setting.name == name)
    }

    fn with(&self, name: &str, word: &str) -> Option<&Setting> {
        self.get(name)
            .filter(|setting| setting.value.contains_str(word))
    }
}

impl Setting {
    /// A line such as `(environment) depend_mode = true`.
    fn shown(line: &[u8]) -> Option<Self> {
        let (start, value) = line.split_once_str(" = ")?;
        let (origin, name) = start.strip_prefix(b"(")?.rsplit_once_str(") ")?;
        Some(Self {
            origin: origin.into(),
            name: name.into(),
            value: value.into(),
        })
    }

    /// A word before the compiler, as in `ccache depend_mode=true hipcc`.
    fn typed(word: &[u8]) -> Option<Self> {
        let (name, value) = word
            .split_once_str("=")
            .filter(|_| !word.starts_with(b"-"))?;
        Some(Self {
            origin: "ccache's command line".into(),
            name: name.into(),
            value: value.into(),
        })
    }

    fn refusal(&self, harm: &str, variable: &str) -> Diagnostic {
        let Self {
            origin,
            name,
            value,
        } = self;
        Diagnostic::new(format!("with {name} = {value}, ccache {harm}"))
            .note(format!("the setting is from: {origin}"))
            .fix(format!("change it, or set {variable} for this build"))
    }
}
