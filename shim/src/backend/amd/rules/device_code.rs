//! Decides who picks the device libraries, and picks them when it is us.
//!
//! A wrong control library changes numerical results silently, so the choices here mirror clang's,
//! and the tests compare the two.

use bstr::ByteSlice;

use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::gpu::target::Target;
use crate::backend::amd::install::Install;
use crate::backend::amd::install::bitcode::Bitcode;
use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::{text, vars};
use crate::clang::program::Clang;
use crate::cmdline::arg::Arg;
use crate::cmdline::parse;
use crate::cmdline::query::Query;

type Switch = [&'static str; 2];

const FLUSH_DENORMALS: Switch = [
    "-fgpu-flush-denormals-to-zero",
    "-fno-gpu-flush-denormals-to-zero",
];
const FAST_MATH: Switch = ["-ffast-math", "-fno-fast-math"];
const UNSAFE_MATH: Switch = [
    "-funsafe-math-optimizations",
    "-fno-unsafe-math-optimizations",
];
const FINITE_MATH: Switch = ["-ffinite-math-only", "-fno-finite-math-only"];
const ROUNDED_SQRT: Switch = [
    "-fhip-fp32-correctly-rounded-divide-sqrt",
    "-fno-hip-fp32-correctly-rounded-divide-sqrt",
];
const WAVE64: Switch = ["-mwavefrontsize64", "-mno-wavefrontsize64"];
const SWITCHES: [Switch; 6] = [
    FLUSH_DENORMALS,
    FAST_MATH,
    UNSAFE_MATH,
    FINITE_MATH,
    ROUNDED_SQRT,
    WAVE64,
];

pub const CODE_OBJECT_FLAGS: [&str; 2] =
    ["-mcode-object-version=", "--amdhsa-code-object-version="];

/// Each target with its library files, in link order.
pub type Lists = Vec<(Target, Vec<String>)>;

pub enum Mode {
    /// The command links no device libraries.
    Unused,
    ClangPicks {
        why: String,
    },
    Explicit {
        why: String,
        lists: Lists,
    },
}

pub struct DeviceCode {
    pub mode: Mode,
    /// The code object version that we add.
    pub pinned_code_object: Option<u32>,
    /// Whether clang and the bitcode are from different LLVM majors.
    pub is_mixed: bool,
}

impl DeviceCode {
    pub fn decide(
        machine: &dyn Machine,
        call: &Invocation,
        install: &Install,
        selection: Option<&Selection>,
    ) -> Result<Self> {
        let forced = forced_mode(machine)?;
        let mut decision = Self {
            mode: Mode::Unused,
            pinned_code_object: None,
            is_mixed: false,
        };
        // With a list of their own, users may mean files that are not ROCm's.
        if call.wants_device_libraries() && !call.args.has("--hip-device-lib=") {
            install.bitcode()?;
        }
        let (Some(selection), Ok(clang), Ok(bitcode)) =
            (selection, &install.clang, &install.bitcode)
        else {
            return Ok(decision);
        };
        if !call.wants_device_libraries() && !call.links_device_code() {
            return Ok(decision);
        }
        let versions = clang.major.zip(bitcode.llvm);
        decision.is_mixed = versions.is_some_and(|(ours, theirs)| ours != theirs);
        let is_explicit = forced.unwrap_or(decision.is_mixed);
        let why = match (forced, versions) {
            (Some(_), _) => "HIPSHIM_BITCODE says so".to_owned(),
            (None, Some((ours, theirs))) => {
                format!("clang is {ours} and the bitcode is from LLVM {theirs}")
            }
            (None, None) => "the LLVM version of clang or of the bitcode is unknown".to_owned(),
        };

        let given = call.args.last_of(&CODE_OBJECT_FLAGS);
        // From clang 20 on the default is version 6, which older bitcode of unknown origin may lack.
        let lacks_default = || {
            bitcode.llvm.is_none()
                && clang.capabilities.defaults_to_code_object_6
                && !bitcode.has(machine, &abi_library(6))
        };
        if given.is_none() && (is_explicit || decision.is_mixed || lacks_default()) {
            decision.pinned_code_object =
                code_object_version(machine, install, clang, bitcode, &selection.targets);
        }
        let code_object = given.map_or(decision.pinned_code_object, |arg| text::parse(arg.value()));
        if call.wants_device_libraries() {
            let picker = Picker {
                machine,
                args: &call.args,
                clang,
                bitcode,
                code_object,
            };
            decision.mode = match is_explicit.then(|| picker.lists(&selection.targets)) {
                None => Mode::ClangPicks { why },
                Some(Ok(lists)) => Mode::Explicit { why, lists },
                Some(Err(obstacle)) => Mode::ClangPicks {
                    why: format!("a list cannot express {obstacle}"),
                },
            };
        }
        Ok(decision)
    }

    pub fn lists(&self) -> Option<&Lists> {
        match &self.mode {
            Mode::Explicit { lists, .. } => Some(lists),
            _ => None,
        }
    }
}

/// Whether `HIPSHIM_BITCODE` forces explicit mode, or forces the other.
fn forced_mode(machine: &dyn Machine) -> Result<Option<bool>> {
    match machine.variable(vars::HIPSHIM_BITCODE) {
        None => Ok(None),
        Some(value) if value == "explicit" || value == "clang" => Ok(Some(value == "explicit")),
        Some(value) => Err(Diagnostic::new(format!(
            "HIPSHIM_BITCODE is '{value}'; it must be 'explicit' or 'clang'"
        ))),
    }
}

fn abi_library(code_object: u32) -> String {
    format!("oclc_abi_version_{code_object}00.bc")
}

/// The version that the runtime's own release builds by default, if clang and the bitcode have it.
fn code_object_version(
    machine: &dyn Machine,
    install: &Install,
    clang: &Clang,
    bitcode: &Bitcode,
    targets: &[Target],
) -> Option<u32> {
    let preferred: &[u32] = if targets.iter().any(Target::is_generic) {
        &[6]
    } else if !clang.capabilities.links_abi_library {
        &[4]
    } else if install
        .installed_version()
        .is_some_and(|version| version.major >= 6)
    {
        &[5, 4, 6]
    } else {
        &[4, 5, 6]
    };
    let is_supported = |version: &u32| {
        bitcode.has(machine, &abi_library(*version))
            && (*version < 6 || clang.capabilities.has_code_object_6)
    };
    // Bitcode from before the ABI libraries is for version 4.
    preferred
        .iter()
        .copied()
        .find(is_supported)
        .or(preferred.contains(&4).then_some(4))
}

/// The switches that one target's pass sees.
pub struct TargetOptions<'a> {
    target: &'a Target,
    switches: Vec<Arg>,
}

fn is_switch(arg: &Arg) -> bool {
    SWITCHES.as_flattened().contains(&arg.name())
}

impl<'a> TargetOptions<'a> {
    pub fn read(args: &[Arg], target: &'a Target) -> Self {
        let id = target.to_string();
        let reaches = |arg: &Arg| {
            arg.name() == "-Xarch_device"
                || (arg.name() == "-Xarch_" && arg.joined_value() == id.as_str())
        };
        let seen = |arg: &Arg| {
            if reaches(arg) {
                parse::forwarded(arg)
            } else {
                is_switch(arg).then(|| arg.clone())
            }
        };
        Self {
            target,
            switches: args.iter().filter_map(seen).collect(),
        }
    }

    fn get(&self, [on, off]: Switch, default: bool) -> bool {
        self.switches.switch(on, off).unwrap_or(default)
    }

    pub fn wavefront_size(&self) -> Option<u32> {
        self.target.generation()?;
        Some(
            if self.target.supports_wave32() && !self.get(WAVE64, false) {
                32
            } else {
                64
            },
        )
    }

    fn control_libraries(&self) -> [String; 5] {
        let is_fast = self.get(FAST_MATH, false);
        [
            (
                "daz_opt",
                self.get(FLUSH_DENORMALS, self.target.flushes_denormals_by_default()),
            ),
            ("unsafe_math", is_fast || self.get(UNSAFE_MATH, false)),
            ("finite_only", is_fast || self.get(FINITE_MATH, false)),
            ("correctly_rounded_sqrt", self.get(ROUNDED_SQRT, true)),
            ("wavefrontsize64", self.wavefront_size() == Some(64)),
        ]
        .map(|(name, is_on)| format!("oclc_{name}_{}.bc", if is_on { "on" } else { "off" }))
    }
}

pub struct Picker<'a> {
    pub machine: &'a dyn Machine,
    pub args: &'a [Arg],
    pub clang: &'a Clang,
    pub bitcode: &'a Bitcode,
    pub code_object: Option<u32>,
}

impl Picker<'_> {
    /// The lists, or what keeps us from making them.
    fn lists(&self, targets: &[Target]) -> std::result::Result<Lists, String> {
        if let Some(arg) = self.args.iter().find(|arg| self.is_beyond_lists(arg)) {
            let words: Vec<String> = arg.words.iter().map(|word| word.text.to_string()).collect();
            return Err(words.join(" "));
        }
        match self.code_object {
            Some(version)
                if version <= 4 || self.bitcode.has(self.machine, &abi_library(version)) => {}
            _ => return Err("a code object version that this bitcode lacks".to_owned()),
        }
        let list = |target: &Target| Some((target.clone(), self.files(target)?));
        targets
            .iter()
            .map(|target| list(target).ok_or_else(|| format!("the target {target}")))
            .collect()
    }

    fn is_beyond_lists(&self, arg: &Arg) -> bool {
        let is_special = |arg: &Arg| match arg.name() {
            "--hip-device-lib=" | "--gpu-instrument-lib=" | "--offload-targets=" => true,
            // We do not read it, and it may hold math flags.
            "--config=" => true,
            "-fsanitize=" => {
                arg.value().contains_str("address")
                    && self.args.switch("-fgpu-sanitize", "-fno-gpu-sanitize") != Some(false)
            }
            name => name.starts_with("-cl-"),
        };
        let Some(inner) = parse::forwarded(arg).filter(|_| arg.name() != "-Xarch_host") else {
            return is_special(arg);
        };
        is_special(&inner)
            || ["--no-offloadlib", "-mcode-object-version="].contains(&inner.name())
            || (arg.name() == "-Xarch_" && is_switch(&inner))
    }

    /// `None` for a target that the folder has no library for.
    pub fn files(&self, target: &Target) -> Option<Vec<String>> {
        let has = |file: &String| self.bitcode.has(self.machine, file);
        let isa = target
            .generation()
            .and(target.isa())
            .map(|isa| format!("oclc_isa_version_{isa}.bc"))
            .filter(has)?;
        let abi = self
            .code_object
            .filter(|_| self.clang.capabilities.links_abi_library)
            .map(abi_library)
            .filter(has);
        // Releases drop libraries as clang takes over their work, and then drop both variants.
        let is_kept = |file: &String| has(file) || has(&opposite(file));
        let controls = TargetOptions::read(self.args, target)
            .control_libraries()
            .into_iter()
            .filter(is_kept);
        let hip = Some("hip.bc".to_owned()).filter(has);
        Some(
            hip.into_iter()
                .chain(["ocml.bc", "ockl.bc"].map(String::from))
                .chain(controls)
                .chain([isa])
                .chain(abi)
                .collect(),
        )
    }
}

fn opposite(control: &str) -> String {
    if control.ends_with("_on.bc") {
        control.replace("_on.bc", "_off.bc")
    } else {
        control.replace("_off.bc", "_on.bc")
    }
}
