//! One call of `hipcc` or `hipcxx`: the user's arguments from every source, and what they ask for.

use bstr::{BString, ByteSlice};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::vars;
use crate::clang::language;
use crate::clang::language::Language;
use crate::cmdline::arg::{Arg, Meaning, Source};
use crate::cmdline::parse::{Persona, parse};
use crate::cmdline::query;
use crate::cmdline::query::{Phase, Query};
use crate::cmdline::response_file as expand;
use crate::cmdline::response_file::Expander;

/// An input file, in the language that it will be compiled as.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    /// Its place in [`Invocation::args`].
    pub index: usize,
    pub language: Language,
    /// The `-x` value that makes clang agree with hipcc about it.
    pub needs_x: Option<&'static str>,
}

pub struct Invocation {
    pub persona: Persona,
    /// The command line, then the append variables that apply to it.
    pub args: Vec<Arg>,
    /// The append variables that do not apply. Their path flags still choose the install, so that
    /// compiles, links and queries agree on it.
    pub dormant: Vec<Arg>,
    pub inputs: Vec<Input>,
    pub phase: Phase,
}

impl Invocation {
    pub fn read(machine: &dyn Machine, persona: Persona, typed: &[BString]) -> Result<Self> {
        let appended =
            |name: &'static str| match machine.variable(name).filter(|_| persona == Persona::Hipcc)
            {
                Some(text) => machine.os().split_shell_words(&text).ok_or_else(|| {
                    Diagnostic::new(format!("{name} has an open quote or ends in a backslash"))
                        .note(format!("its value is: {text}"))
                }),
                None => Ok(Vec::new()),
            };
        let compile_flags = appended(vars::HIPCC_COMPILE_FLAGS_APPEND)?;
        let link_flags = appended(vars::HIPCC_LINK_FLAGS_APPEND)?;
        let mut expander = Expander::new(machine, expand::dialect_of(typed.iter()));
        let mut read =
            |words: &[BString], source: Source| parse(persona, expander.expand(words, &source)?);

        let mut call = Self {
            persona,
            args: Vec::new(),
            dormant: Vec::new(),
            inputs: Vec::new(),
            phase: Phase::Query,
        };
        call.extend(machine, true, read(typed, Source::CommandLine)?);
        let compile_flags = read(
            &compile_flags,
            Source::Variable(vars::HIPCC_COMPILE_FLAGS_APPEND),
        )?;
        let link_flags = read(&link_flags, Source::Variable(vars::HIPCC_LINK_FLAGS_APPEND))?;
        call.extend(machine, call.compiles(), compile_flags);
        call.extend(machine, call.phase == Phase::Link, link_flags);

        if call
            .args
            .value("--driver-mode=")
            .is_some_and(|mode| mode == "cl")
        {
            return Err(Diagnostic::new(
                "--driver-mode=cl is not supported: options are read in clang's GNU style",
            ));
        }
        Ok(call)
    }

    fn extend(&mut self, machine: &dyn Machine, applies: bool, args: Vec<Arg>) {
        if !applies || args.is_empty() {
            return self.dormant.extend(args);
        }
        self.args.extend(args);
        self.inputs = self.classify_inputs(machine);
        self.phase = query::phase(&self.args);
        let only_headers =
            !self.inputs.is_empty() && self.only(|language| language == Language::Header);
        if self.phase == Phase::Link && (only_headers || !self.builds_host()) {
            self.phase = Phase::Compile;
        }
    }

    fn classify_inputs(&self, machine: &dyn Machine) -> Vec<Input> {
        let as_hip = machine
            .variable(vars::HIP_COMPILE_CXX_AS_HIP)
            .is_none_or(|value| value != "0");
        let mut openmp_offload = false;
        let mut inputs = Vec::new();
        for (index, arg) in self.args.iter().enumerate() {
            openmp_offload |= arg.text().starts_with_str("-fopenmp-targets=");
            let Meaning::Input { language, forced } = arg.meaning else {
                continue;
            };
            let (language, needs_x) = match language::extension(arg.text()) {
                _ if forced => (language, None),
                b"c" if self.is_hipcc() => (Language::C, Some("c")),
                b"c" => (Language::Cxx, None),
                b"cpp" | b"cxx" | b"cc" | b"C" if openmp_offload => (language, None),
                b"cpp" | b"cxx" | b"cc" | b"C" | b"cu" | b"cuh" if as_hip && self.is_hipcc() => {
                    (Language::Hip, Some("hip"))
                }
                _ => (language, None),
            };
            inputs.push(Input {
                index,
                language,
                needs_x,
            });
        }
        inputs
    }

    pub fn install_flag(&self, name: &str) -> Option<&Arg> {
        let arg = self
            .args
            .last_of(&[name])
            .or_else(|| self.dormant.last_of(&[name]))?;
        (!arg.value().is_empty()).then_some(arg)
    }

    pub fn bare(machine: &dyn Machine) -> Result<Self> {
        Self::read(machine, Persona::Hipcc, &[])
    }

    pub fn is_hipcc(&self) -> bool {
        self.persona == Persona::Hipcc
    }

    /// Whether clang will process an input of such a language.
    pub fn any(&self, test: impl Fn(Language) -> bool) -> bool {
        self.phase != Phase::Query && self.inputs.iter().any(|input| test(input.language))
    }

    pub fn only(&self, test: impl Fn(Language) -> bool) -> bool {
        self.inputs.iter().all(|input| test(input.language))
    }

    /// Whether a compiler proper runs, as opposed to an assembler or a linker.
    pub fn compiles(&self) -> bool {
        self.any(|language| !matches!(language, Language::Linked | Language::Assembly))
    }

    pub fn compiles_hip(&self) -> bool {
        self.any(Language::is_hip)
    }

    /// The option that restricts a HIP compile to one side, if the user gave one.
    pub fn side(&self) -> Option<&'static str> {
        let sides = [
            "--offload-host-only",
            "--offload-device-only",
            "--offload-host-device",
            "--genco",
        ];
        self.args.last_of(&sides).map(Arg::name)
    }

    /// hipcc lists dependencies from the host pass alone, to get one plain make rule.
    pub fn implies_host_only(&self) -> bool {
        self.is_hipcc() && self.phase == Phase::Dependencies && self.side().is_none()
    }

    pub fn builds_host(&self) -> bool {
        !(self.compiles_hip() && matches!(self.side(), Some("--offload-device-only" | "--genco")))
    }

    /// Whether a HIP source gets a device pass.
    pub fn builds_device(&self) -> bool {
        self.compiles_hip()
            && self.side() != Some("--offload-host-only")
            && !self.implies_host_only()
    }

    /// Whether clang is told to treat this as a HIP link, by the user or by us.
    pub fn is_hip_link(&self) -> bool {
        let by_default = self.is_hipcc() && !self.args.has("-r");
        self.phase == Phase::Link
            && (by_default || self.compiles_hip() || self.args.has("--hip-link"))
    }

    /// Whether the link generates device code from relocatable objects.
    pub fn links_device_code(&self) -> bool {
        self.is_hip_link() && self.is_relocatable()
    }

    pub fn is_relocatable(&self) -> bool {
        self.args.switch("-fgpu-rdc", "-fno-gpu-rdc") == Some(true)
    }

    pub fn links_runtime(&self) -> bool {
        self.is_hip_link()
            && !self
                .args
                .has_any(&["-no-hip-rt", "-nostdlib", "-r", "--emit-static-lib"])
    }

    pub fn optimization_level(&self) -> Option<&Arg> {
        self.args.last_of(&["-O", "-O0", "-O4", "-Ofast"])
    }

    pub fn wants_gpu_headers(&self) -> bool {
        self.args
            .switch("--offload-inc", "--no-offload-inc")
            .unwrap_or(true)
    }

    pub fn wants_device_libraries(&self) -> bool {
        self.builds_device()
            && self
                .args
                .switch("--offloadlib", "--no-offloadlib")
                .unwrap_or(true)
    }

    /// Whether a build system will read clang's standard output.
    pub fn stdout_is_product(&self) -> bool {
        let is_stdout = |name: &str| {
            self.args
                .value(name)
                .map(|file| file == "-" || file == "/dev/stdout")
        };
        let asks_linker = |arg: &Arg| {
            matches!(arg.name(), "-Wl," | "-Xlinker") && arg.value().ends_with(b"version")
        };
        self.phase == Phase::Query
            || is_stdout("-o").unwrap_or(self.phase <= Phase::Preprocess)
            || is_stdout("-MF") == Some(true)
            || self.args.iter().any(asks_linker)
    }
}
