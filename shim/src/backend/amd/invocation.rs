//! One call of `hipcc` or `hipcxx`: the user's arguments from every source, and what they ask for.

use std::collections::HashMap;

use bstr::{BStr, BString, ByteSlice};

use super::link_inputs::LinkInputs;
use super::nvcc_spellings::{self, Translations};
use super::options::Options;
use super::split_values;
use crate::backend::arguments::{Arguments, Unapplied};
use crate::backend::invoked_as::InvokedAs;
use crate::base::{Diagnostic, Result};
use crate::clang::capabilities::Capabilities;
use crate::clang::config::Config;
use crate::clang::language::{self, Language};
use crate::clang::opt;
use crate::clang::summary::{self, Phase, Side, Summary};
use crate::cmdline::arg::{Meaning, Word};
use crate::cmdline::parse::parse;
use crate::cmdline::{Arg, Name, Query};
use crate::fatbin::contents::Driver;
use crate::machine::Machine;
use crate::machine::origin::Source;

/// An input file, in the language that it will be compiled as.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    /// Its place in [`Invocation::args`].
    pub index: usize,
    pub language: Language,
    pub chosen_by: LanguageChoice,
}

/// Who decided an input's language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LanguageChoice {
    /// The user, with `-x`.
    User,
    /// Clang, by the file's name.
    Clang,
    /// hipcc. Clang must be given this `-x` value.
    Hipcc(&'static str),
}

/// A parsed command for clang.
pub(crate) struct Invocation {
    pub invoked_as: InvokedAs,
    /// The command line, then the append variables that apply to it.
    pub args: Vec<Arg>,
    pub inputs: Vec<Input>,
    pub summary: Summary,
    /// Whether it starts with `-cc1`, which has to stay the first argument.
    pub bypasses_driver: bool,
    /// What clang adds by itself. It is empty until a compiler has been found.
    pub config: Config,
    /// Why the config files cannot be read. The error only stops a command that runs clang.
    pub config_error: Option<Diagnostic>,
    /// The relocatable device code in the link's inputs. Empty until the inputs have been read.
    pub link_inputs: LinkInputs,
    /// What became of nvcc's options. `args` has clang's in their place.
    pub from_nvcc: Translations,
    unapplied: Unapplied,
}

impl Invocation {
    pub(super) fn read(
        machine: &dyn Machine,
        invoked_as: InvokedAs,
        typed: &[BString],
    ) -> Result<Self> {
        if invoked_as != InvokedAs::Hipcc && typed.first().is_some_and(|it| it.starts_with(b"-cc1"))
        {
            return Ok(Self::for_compiler_proper(invoked_as, typed));
        }
        let mut call = Self::empty(invoked_as);
        let parse = |words| parse_words(invoked_as, &mut call.from_nvcc, words);
        call.unapplied = Arguments::read(machine, invoked_as, typed, parse)?.apply(|args| {
            call.append(machine, args);
            Ok((call.phase(), call.compiles()))
        })?;

        if call.args.value(opt::driver_mode_EQ) == Some("cl".into()) {
            let message =
                "--driver-mode=cl is not supported: options are read in clang's GNU style";
            return Err(Diagnostic::new(message));
        }
        Ok(call)
    }

    fn empty(invoked_as: InvokedAs) -> Self {
        Self {
            invoked_as,
            args: Vec::new(),
            inputs: Vec::new(),
            summary: Summary::of(&[]),
            bypasses_driver: false,
            config: Config::default(),
            config_error: None,
            link_inputs: LinkInputs::default(),
            from_nvcc: Translations::default(),
            unapplied: Unapplied::default(),
        }
    }

    /// `-cc1` and its like have options of their own, so every word is left as it is.
    fn for_compiler_proper(invoked_as: InvokedAs, typed: &[BString]) -> Self {
        let unknown = |text: &BString| Arg {
            words: vec![Word::new(text.clone(), Source::CommandLine)],
            meaning: Meaning::Unknown,
        };
        Self {
            args: typed.iter().map(unknown).collect(),
            bypasses_driver: true,
            ..Self::empty(invoked_as)
        }
    }

    /// Adds the arguments of one source. A `-x` holds only within its own source.
    fn append(&mut self, machine: &dyn Machine, args: Vec<Arg>) {
        if args.is_empty() {
            return;
        }
        let mut forced: Option<Language> = None;
        let mut offloads_openmp = self.args.iter().any(names_openmp_targets);
        for arg in args {
            offloads_openmp |= names_openmp_targets(&arg);
            if arg.is(opt::x) {
                forced = Language::named(arg.value());
            } else if arg.is_input() {
                let (language, chosen_by) = match forced {
                    Some(language) => (language, LanguageChoice::User),
                    None => self.language_by_name(machine, arg.text(), offloads_openmp),
                };
                let index = self.args.len();
                self.inputs.push(Input {
                    index,
                    language,
                    chosen_by,
                });
            }
            self.args.push(arg);
        }

        self.summarise();
    }

    /// Replaces the argument at each index with the given linker options and linker inputs.
    pub(super) fn replace_linker_arguments(&mut self, mut by_index: HashMap<usize, Vec<Arg>>) {
        let mut old_inputs = std::mem::take(&mut self.inputs).into_iter().peekable();
        for (old_index, arg) in std::mem::take(&mut self.args).into_iter().enumerate() {
            let mut known = old_inputs.next_if(|input| input.index == old_index);
            for arg in by_index.remove(&old_index).unwrap_or_else(|| vec![arg]) {
                let (language, chosen_by) = known
                    .take()
                    .map_or((Language::Linked, LanguageChoice::Clang), |it| {
                        (it.language, it.chosen_by)
                    });
                let index = self.args.len();
                self.inputs.extend(arg.is_input().then_some(Input {
                    index,
                    language,
                    chosen_by,
                }));
                self.args.push(arg);
            }
        }
    }

    pub(super) fn configure(&mut self, config: Result<Config>) {
        match config {
            Ok(config) => self.config = config,
            Err(error) => self.config_error = Some(error),
        }
        if !self.is_configured() {
            return;
        }
        // hipcc adds its -O3 whatever a config file says. A config file's linker options do not
        // count as inputs, so a query stays a query.
        let typed = self.summary.clone();
        self.summarise();
        self.summary.optimization = typed.optimization;
        if typed.phase == Phase::Query {
            self.summary.phase = Phase::Query;
        }
    }

    pub(super) fn is_configured(&self) -> bool {
        self.config.seen.is_some()
    }

    /// The arguments that clang acts on, apart from our edits. Decisions are made from these.
    pub(crate) fn seen(&self) -> &[Arg] {
        self.config.seen.as_deref().unwrap_or(&self.args)
    }

    fn summarise(&mut self) {
        self.summary = Summary::of(self.seen());
        if self.summary.offloads_algorithms {
            let is_c_or_cxx =
                |input: &&mut Input| matches!(input.language, Language::C | Language::Cxx);
            for input in self.inputs.iter_mut().filter(is_c_or_cxx) {
                input.language = Language::Hip;
            }
        }
        let only_headers = !self.inputs.is_empty() && self.only(|it| it == Language::Header);
        if self.phase() == Phase::Link && (only_headers || !self.builds_host()) {
            self.summary.phase = Phase::Compile;
        }
    }

    fn language_by_name(
        &self,
        machine: &dyn Machine,
        file: &[u8],
        offloads_openmp: bool,
    ) -> (Language, LanguageChoice) {
        const AS_HIP: (Language, LanguageChoice) = (Language::Hip, LanguageChoice::Hipcc("hip"));
        let prefers_hip = self.is_hipcc() && machine.settings().compiles_cxx_as_hip;
        match language::extension(file) {
            b"c" if self.is_hipcc() => (Language::C, LanguageChoice::Hipcc("c")),
            b"c" if self.invoked_as == InvokedAs::Hipcxx => (Language::Cxx, LanguageChoice::Clang),
            b"cpp" | b"cxx" | b"cc" | b"C" if prefers_hip && !offloads_openmp => AS_HIP,
            b"cu" | b"cuh" if prefers_hip => AS_HIP,
            _ => (Language::of_file(file), LanguageChoice::Clang),
        }
    }

    /// A flag that chooses the install. Flags in default config files are skipped: they rank below
    /// the variables.
    pub(super) fn install_flag(&self, name: Name) -> Option<&Arg> {
        let is_default = |arg: &Arg| {
            matches!(
                arg.source(),
                Source::ConfigFile {
                    is_default: true,
                    ..
                }
            )
        };
        let in_command = self.seen().all(name).rfind(|arg| !is_default(arg));
        self.unapplied.install_flag(name, in_command)
    }

    pub(super) fn is_hipcc(&self) -> bool {
        self.invoked_as == InvokedAs::Hipcc
    }

    pub(super) fn phase(&self) -> Phase {
        self.summary.phase
    }

    /// The arguments with their indices, which edits refer to.
    pub(super) fn indexed(&self) -> impl Iterator<Item = (usize, &Arg)> {
        self.args.iter().enumerate()
    }

    pub(super) fn file(&self, input: &Input) -> &BStr {
        self.args[input.index].text()
    }

    /// The inputs of one language, with their places among the arguments.
    pub(crate) fn files_in(&self, language: Language) -> impl Iterator<Item = (usize, &BStr)> {
        let inputs = self.inputs.iter().filter(move |it| it.language == language);
        inputs.map(|input| (input.index, self.file(input)))
    }

    /// Whether clang will process an input of such a language.
    pub(super) fn any(&self, test: impl Fn(Language) -> bool) -> bool {
        self.phase() != Phase::Query && self.inputs.iter().any(|input| test(input.language))
    }

    pub(super) fn only(&self, test: impl Fn(Language) -> bool) -> bool {
        self.inputs.iter().all(|input| test(input.language))
    }

    /// Whether a compiler proper runs, as opposed to an assembler or a linker.
    pub(super) fn compiles(&self) -> bool {
        self.any(|language| !matches!(language, Language::Linked | Language::Assembly))
    }

    pub(super) fn compiles_hip(&self) -> bool {
        self.any(Language::is_hip)
    }

    /// Whether clang offloads in a way that is not HIP's, but takes the same options.
    pub(super) fn offloads_otherwise(&self) -> bool {
        self.summary.offloads_otherwise
            || self.offloads_openmp_by_target()
            || self.any(|language| language == Language::Cuda)
    }

    /// Whether the command offloads to an AMD GPU other than by HIP, and so needs the device libraries.
    pub(super) fn offloads_otherwise_to_amd(&self) -> bool {
        let is_amds = |arg: &Arg| !arg.value().starts_with(b"sm_");
        let by_target =
            self.offloads_openmp_by_target() && self.seen().all(opt::offload_arch_EQ).any(is_amds);
        self.phase() != Phase::Query && (self.summary.names_amd_triple || by_target)
    }

    /// To clang, `-fopenmp` with a GPU target asks for offloading. To hipcc it does not: build systems
    /// give both to every file of a HIP program that uses OpenMP on the host.
    fn offloads_openmp_by_target(&self) -> bool {
        !self.is_hipcc() && self.summary.has_openmp && self.seen().has(opt::offload_arch_EQ)
    }

    /// hipcc lists dependencies from the host pass alone, to get one plain make rule.
    pub(super) fn implies_host_only(&self) -> bool {
        self.is_hipcc() && self.phase() == Phase::Dependencies && self.summary.side.is_none()
    }

    pub(super) fn builds_host(&self) -> bool {
        self.summary.side != Some(Side::Device) || !self.compiles_hip()
    }

    /// Whether a HIP source gets a device pass.
    pub(super) fn builds_device(&self) -> bool {
        self.compiles_hip() && self.summary.side != Some(Side::Host) && !self.implies_host_only()
    }

    /// Whether clang is told to treat this as a HIP link, by the user or by us.
    pub(super) fn is_hip_link(&self) -> bool {
        let has_use_for_it = !self.summary.is_partial_link || self.summary.is_relocatable;
        let by_default = self.is_hipcc() && has_use_for_it && !self.rules_out_hip_link();
        let is_asked_for = self.summary.asks_for_hip_link || self.summary.offloads_algorithms;
        let has_device_code = self.compiles_hip() || !self.link_inputs.rdc_objects.is_empty();
        self.phase() == Phase::Link && (by_default || is_asked_for || has_device_code)
    }

    /// Clang refuses a HIP link that also offloads OpenMP. And in a HIP link, the new driver's
    /// wrapper would answer a query such as `-Wl,--version` in the linker's place.
    pub(super) fn rules_out_hip_link(&self) -> bool {
        let is_openmp_link = self.summary.has_openmp && self.seen().has(opt::offload_targets_EQ);
        is_openmp_link || self.args.iter().any(asks_linker)
    }

    /// Whether the link generates device code from relocatable objects.
    pub(super) fn links_device_code(&self) -> bool {
        self.is_hip_link() && self.summary.is_relocatable
    }

    /// Whether clang runs its new offload driver, by the user's choice or by its own.
    pub(super) fn uses_new_driver(&self, clang: &Capabilities) -> bool {
        let of_inputs = || self.link_inputs.leading().next().map(|it| it.driver);
        let driver = self.chosen_driver().or_else(of_inputs);
        !clang.has_old_driver || driver.map_or(clang.defaults_to_new_driver, |it| it == Driver::New)
    }

    pub(super) fn chosen_driver(&self) -> Option<Driver> {
        let is_new = self
            .seen()
            .switch(opt::offload_new_driver, opt::no_offload_new_driver)?;
        Some(if is_new { Driver::New } else { Driver::Old })
    }

    /// Whether any code is generated for GPU targets.
    pub(super) fn has_targets(&self) -> bool {
        self.builds_device() || self.links_device_code()
    }

    pub(super) fn links_runtime(&self) -> bool {
        let is_hipccs_link = self.is_hipcc() && self.phase() == Phase::Link;
        (is_hipccs_link || self.is_hip_link())
            && self.summary.allows_runtime
            && !self.is_device_only_link()
    }

    /// Whether it links relocatable code into a bundle of device code, with nothing for the host.
    pub(super) fn is_device_only_link(&self) -> bool {
        self.summary.side == Some(Side::Device)
            && self.summary.is_relocatable
            && summary::phase(self.seen()) == Phase::Link
    }

    pub(super) fn wants_device_libraries(&self) -> bool {
        self.builds_device() && self.summary.allows_device_libraries
    }

    /// Whether a build system will read clang's standard output.
    pub(super) fn stdout_is_product(&self) -> bool {
        let is_stdout = |file: &BStr| file == "-" || file == "/dev/stdout";
        let prints_output = match self.args.value(opt::o) {
            Some(file) => is_stdout(file),
            None => self.phase() <= Phase::Preprocess,
        };
        let prints_dependencies = self.args.value(opt::MF).is_some_and(is_stdout);
        self.phase() == Phase::Query
            || prints_output
            || prints_dependencies
            || self.args.iter().any(asks_linker)
    }
}

fn parse_words(
    invoked_as: InvokedAs,
    from_nvcc: &mut Translations,
    mut words: Vec<Word>,
) -> Result<Vec<Arg>> {
    nvcc_spellings::join_thread_count(&mut words);
    let table = Options(invoked_as);
    let args = parse(&table, split_values::join(words))?;
    if !Translations::are_needed_by(&args) {
        return Ok(args);
    }
    // Parse again, since an option's value may come from the translation of the next option.
    parse(&table, from_nvcc.apply(args)?)
}

/// hipcc recognises only the spelling `-fopenmp-targets`, and not its aliases.
fn names_openmp_targets(arg: &Arg) -> bool {
    arg.is(opt::offload_targets_EQ) && arg.text().starts_with(b"-fopenmp")
}

/// Whether the argument asks the linker for its version or help, so that nothing is linked.
fn asks_linker(arg: &Arg) -> bool {
    let is_question = |word: &[u8]| matches!(word, b"--version" | b"-version" | b"--help");
    arg.is_any(&[opt::Wl_COMMA, opt::Xlinker]) && arg.value().split_str(",").any(is_question)
}
