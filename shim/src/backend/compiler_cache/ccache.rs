//! The ccache that calls us or that we call, and the settings with which it would overlook our digest.

use bstr::{BString, ByteSlice};

use super::caller::Process;
use crate::backend::launcher;
use crate::base::quoting::Dialect;
use crate::base::{Diagnostic, Path, Result};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::Arg;
use crate::cmdline::response_file::Expander;
use crate::machine::origin::Source;
use crate::machine::{Machine, Probe};
use crate::plan::{CCACHE_SKIP, LineMarker};

const SCRIPT_READ_LIMIT: usize = 64 << 10;

/// One ccache.
#[derive(Default)]
pub(super) struct Ccache {
    /// The weakest source first.
    settings: Vec<Setting>,
    /// ccache's own command line, if ccache has started us.
    words: Vec<BString>,
}

struct Setting {
    origin: BString,
    name: BString,
    value: BString,
}

impl Ccache {
    /// The ccache that has started us. ccache sets `CCACHE_DISABLE` for its compiler, but users set it too.
    pub(super) fn calling(machine: &dyn Machine, probe: &dyn Probe) -> Option<Self> {
        if !machine.settings().disables_ccache {
            return None;
        }
        let process = Process::calling_ccache(machine);
        if process.is_none() && Process::are_visible(machine) {
            return None;
        }
        // Run under another name, ccache would masquerade as the compiler of that name.
        let program = process.as_ref().and_then(Process::program);
        let program = program.filter(|it| it.name().starts_with(b"ccache"));
        let program = program.or_else(|| machine.find_program(b"ccache"));
        let mut ccache = program
            .and_then(|it| Self::at(probe, &it))
            .unwrap_or_default();
        let typed = process.map(|it| it.words()).unwrap_or_default();
        let settings = typed.iter().skip(1).map_while(|word| Setting::typed(word));
        ccache.settings.extend(settings);
        let words = Expander::new(machine, Dialect::Gnu).expand(&typed, &Source::CommandLine);
        ccache.words = words.into_iter().flatten().map(|it| it.text).collect();
        Some(ccache)
    }

    /// The ccache that we will run: the launcher, or the target of a symbolic link with the compiler's name.
    pub(super) fn behind_us(
        machine: &dyn Machine,
        probe: &dyn Probe,
        compiler: &Path,
    ) -> Option<Self> {
        let Some(launcher) = launcher::find(machine).ok()? else {
            let program = machine.resolve(compiler)?;
            return program
                .name()
                .starts_with(b"ccache")
                .then(|| Self::at(probe, &program))?;
        };
        let is_script_for_it =
            |text: Vec<u8>| text.starts_with(b"#!") && text.contains_str("ccache");
        let may_be_it = launcher.name().starts_with(b"ccache")
            || machine
                .read_start(&launcher, SCRIPT_READ_LIMIT)
                .is_some_and(is_script_for_it);
        may_be_it.then(|| Self::at(probe, &launcher))?
    }

    /// `None` unless the program answers as ccache does.
    fn at(probe: &dyn Probe, program: &Path) -> Option<Self> {
        let answer = probe.ask(program, &["--show-config".into()])?;
        let ccache = Self {
            settings: answer.stdout.lines().filter_map(Setting::shown).collect(),
            words: Vec::new(),
        };
        ccache.get("direct_mode").is_some().then_some(ccache)
    }

    pub(super) fn base_dirs(&self, machine: &dyn Machine) -> Vec<Path> {
        let lists = self.get("base_dir").into_iter();
        let dirs = lists.flat_map(|it| machine.os().split_list(&it.value));
        dirs.map(|dir| machine.path(dir)).collect()
    }

    pub(super) fn hashes_dir(&self) -> bool {
        self.with("hash_dir", "false").is_none()
    }

    /// Fails if the calling ccache would give a wrong result. Its settings are not checked under
    /// `-E`: after a failure there, ccache just runs the user's command uncached.
    pub(super) fn check_caller(&self, phase: Phase, args: &[Arg]) -> Result<()> {
        if let Some([scope, option]) = self.dropped_option(args) {
            let fix = "write --ccache-skip before each of the two words";
            let message = format!("ccache has dropped or split {scope} {option}");
            return Err(Diagnostic::new(message).fix(fix));
        }
        match phase {
            Phase::Compile => self.check(args.iter().any(lists_dependencies)),
            _ => Ok(()),
        }
    }

    /// ccache 4.14 takes `-Xarch_gfx90a` for an option of Apple's, and passes it on only with `-arch`.
    /// ccache 4.7 may move another option between the two words.
    fn dropped_option(&self, args: &[Arg]) -> Option<&[BString; 2]> {
        let is_dropped = |[scope, option]: &&[BString; 2]| {
            // An option may have been joined with its value since.
            let has_it = |arg: &Arg| arg.text() == scope && arg.value().contains_str(option);
            scope.starts_with(b"-Xarch_") && option != CCACHE_SKIP && !args.iter().any(has_it)
        };
        let mut pairs = self.words.windows(2).flat_map(<&[BString; 2]>::try_from);
        pairs.find(is_dropped)
    }

    /// Fails if ccache, as the launcher, would not hash the option that has our digest.
    pub(super) fn check_launcher(&self, option: &str) -> Result<()> {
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

    /// Fails if ccache would skip the preprocessor (depend mode), or would compile the preprocessed text.
    fn check(&self, lists_dependencies: bool) -> Result<()> {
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

    pub(super) fn line_marker(&self, machine: &dyn Machine) -> LineMarker {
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
        self.settings.iter().rfind(|setting| setting.name == name)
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

fn lists_dependencies(arg: &Arg) -> bool {
    arg.is_any(&[opt::MD, opt::MMD]) || (arg.is(opt::Wp_COMMA) && arg.value().starts_with(b"-M"))
}
