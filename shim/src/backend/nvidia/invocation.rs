//! One call of `hipcc` or `hipcxx` for NVIDIA: the user's arguments, and what they ask for.

use bstr::{BStr, BString, ByteSlice};

use super::options::{self, value_of};
use super::options_files::Reader;
use super::source::{InputKind, Language, is_binary};
use crate::backend::arguments::{Arguments, Unapplied};
use crate::backend::invoked_as::InvokedAs;
use crate::base::{Diagnostic, Result, text};
use crate::clang::opt;
use crate::clang::summary::{LINKER_INPUTS, Phase, phase_of_work};
use crate::cmdline::{Arg, Name, Query};
use crate::machine::{Machine, vars};

const QUESTIONS: &[Name] = &[opt::version, opt::help, options::lists_targets];
const STOPS_BEFORE_LINKING: &[Name] = &[
    opt::c,
    opt::S,
    opt::offload_device_only,
    options::stops_early,
];

/// An input file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    /// Its place in [`Invocation::args`].
    pub index: usize,
    pub kind: InputKind,
}

/// A parsed command for nvcc.
pub(crate) struct Invocation {
    pub invoked_as: InvokedAs,
    /// The command line, with what the variables of nvcc and hipcc put around it.
    pub args: Vec<Arg>,
    pub inputs: Vec<Input>,
    pub phase: Phase,
    unapplied: Unapplied,
}

impl Invocation {
    pub(super) fn read(
        machine: &dyn Machine,
        invoked_as: InvokedAs,
        typed: &[BString],
    ) -> Result<Self> {
        let settings = machine.settings();
        let mut reader = Reader::new(machine, invoked_as);
        let arguments = Arguments::read(machine, invoked_as, typed, |mut words| {
            // nvcc cannot read `@file`, so response files are always passed on expanded.
            words.iter_mut().for_each(|word| word.shorthand = None);
            reader.parse(words)
        })?;
        let prepended = reader.variable(vars::NVCC_PREPEND_FLAGS, &settings.nvcc_prepend_flags)?;
        let appended = reader.variable(vars::NVCC_APPEND_FLAGS, &settings.nvcc_append_flags)?;
        let mut call = Self {
            invoked_as,
            args: Vec::new(),
            inputs: Vec::new(),
            phase: Phase::Query,
            unapplied: Unapplied::default(),
        };
        call.append(machine, prepended)?;
        call.unapplied = arguments.apply(|args| {
            call.append(machine, args)?;
            Ok((call.phase, call.compiles()))
        })?;
        call.append(machine, appended)?;
        Ok(call)
    }

    /// Adds the arguments of one source. A `-x` holds only within its own source.
    fn append(&mut self, machine: &dyn Machine, args: Vec<Arg>) -> Result<()> {
        let prefers_hip =
            self.invoked_as == InvokedAs::Hipcc && machine.settings().compiles_cxx_as_hip;
        let mut forced = trailing_language(&args)?;
        let output = args.last_of(&[opt::o]).map(|it| value_of(it).to_owned());
        for arg in args {
            if arg.is(opt::x) {
                forced = language_of(&arg)?;
            } else if arg.is_input() {
                let by_name = InputKind::to_hipcc(arg.text(), prefers_hip);
                let kind = match forced {
                    Some(Language::Cxx) if is_marked_by_cmake(machine, arg.text(), &output) => {
                        by_name
                    }
                    // A `-x` is never meant for an object or a library.
                    Some(language) if !is_binary(arg.text()) => InputKind::Source(language),
                    _ => by_name,
                };
                let index = self.args.len();
                self.inputs.push(Input { index, kind });
            }
            self.args.push(arg);
        }
        self.phase = self.find_phase();
        Ok(())
    }

    fn find_phase(&self) -> Phase {
        let args = &self.args;
        let has_work = !self.inputs.is_empty() || args.has_any(LINKER_INPUTS);
        if args.has_any(QUESTIONS) || !has_work {
            return Phase::Query;
        }
        phase_of_work(args, STOPS_BEFORE_LINKING)
    }

    /// The arguments with their indices, which edits refer to.
    pub(super) fn indexed(&self) -> impl Iterator<Item = (usize, &Arg)> {
        self.args.iter().enumerate()
    }

    /// The arguments among `names` that are spelt in clang's way and not nvcc's, and so may need translating.
    pub(super) fn foreign<'a>(
        &'a self,
        names: &'a [Name],
    ) -> impl Iterator<Item = (usize, &'a Arg)> {
        self.indexed()
            .filter(|(_, arg)| arg.is_any(names) && !options::is_nvccs(arg))
    }

    /// The last of nvcc's own options that has one of these names, which lack their dashes.
    pub(super) fn last_own(&self, names: &[&str]) -> Option<&Arg> {
        self.args.iter().rfind(|arg| options::is_named(arg, names))
    }

    pub(super) fn has_own(&self, names: &[&str]) -> bool {
        self.last_own(names).is_some()
    }

    /// A flag that chooses the install.
    pub(super) fn install_flag(&self, name: Name) -> Option<&Arg> {
        self.unapplied
            .install_flag(name, self.args.last_of(&[name]))
    }

    pub(crate) fn file(&self, input: &Input) -> &BStr {
        self.args[input.index].text()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &BStr> {
        self.inputs.iter().map(|input| self.file(input))
    }

    pub(super) fn sources_in(&self, language: Language) -> impl Iterator<Item = &Input> {
        let kind = InputKind::Source(language);
        self.inputs.iter().filter(move |it| it.kind == kind)
    }

    /// The value of `-o`.
    pub(super) fn output(&self) -> Option<&BStr> {
        self.args.last_of(&[opt::o]).map(value_of)
    }

    pub(super) fn compiles(&self) -> bool {
        self.phase != Phase::Query && self.inputs.iter().any(|input| input.kind.is_source())
    }

    pub(crate) fn compiles_cuda(&self) -> bool {
        self.phase != Phase::Query && self.sources_in(Language::Cuda).next().is_some()
    }

    /// Whether the host's linker runs.
    pub(super) fn links_host(&self) -> bool {
        self.phase == Phase::Link && !self.args.has(options::joins_inputs) && !self.makes_archive()
    }

    /// Whether the command makes an archive with clang's `--emit-static-lib`, as opposed to nvcc's `-lib`.
    pub(super) fn makes_archive(&self) -> bool {
        self.phase == Phase::Link && self.args.has(opt::emit_static_lib)
    }

    pub(super) fn is_relocatable(&self) -> bool {
        let choices = [opt::fgpu_rdc, opt::fno_gpu_rdc, options::rdc];
        let is_on =
            |arg: &Arg| arg.is(opt::fgpu_rdc) || (arg.is(options::rdc) && value_of(arg) == "true");
        self.args.last_of(&choices).is_some_and(is_on)
    }

    pub(super) fn is_dry_run(&self) -> bool {
        self.args.has(opt::_HASH_HASH_HASH) || self.has_own(&["dryrun", "clean", "clean-targets"])
    }

    pub(super) fn links_device_code(&self) -> bool {
        let declines = self.args.has_any(&[opt::r, options::no_device_link])
            || self.has_own(&["lib"])
            || (self.makes_archive() && !self.is_relocatable());
        self.phase == Phase::Link && !declines
    }

    /// Whether a build system will read nvcc's standard output.
    pub(super) fn stdout_is_product(&self) -> bool {
        let prints_output = match self.output() {
            Some(file) => file == "-" || file == "/dev/stdout",
            None => self.phase <= Phase::Preprocess,
        };
        prints_output || self.phase == Phase::Query
    }
}

/// To nvcc, a `-x` after the last input holds for those before it. To gcc it means nothing.
fn trailing_language(args: &[Arg]) -> Result<Option<Language>> {
    let mut tail = args.iter().rev().take_while(|arg| !arg.is_input());
    match tail.find(|arg| arg.is(opt::x)) {
        Some(arg) => language_of(arg),
        None => Ok(None),
    }
}

/// `None` where the file's name is to decide.
fn language_of(arg: &Arg) -> Result<Option<Language>> {
    match value_of(arg).as_bytes() {
        b"hip" | b"cu" | b"cuda" => Ok(Some(Language::Cuda)),
        b"c++" => Ok(Some(Language::Cxx)),
        b"c" => Ok(Some(Language::C)),
        b"none" | b"assembler" | b"assembler-with-cpp" => Ok(None),
        other => {
            let message = format!("nvcc has no equivalent of '-x {}'", other.as_bstr());
            Err(Diagnostic::new(message).fix("give -x one of hip, c++, c and none"))
        }
    }
}

/// Whether a `-x c++` is CMake's for a `.hip` file with `LANGUAGE CXX`. For AMD, `hip::device` then adds
/// `-x hip`, but for NVIDIA that target is empty. CMake names an object after its whole source.
fn is_marked_by_cmake(machine: &dyn Machine, file: &[u8], output: &Option<BString>) -> bool {
    let is_hip_by_name = file.ends_with(b".hip") || file.ends_with(b".cu");
    let object = text::joined(machine.path(file).name(), machine.os().object_suffix());
    is_hip_by_name && output.as_ref().is_some_and(|it| it.ends_with(&object))
}
