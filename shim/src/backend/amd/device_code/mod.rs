//! Decides whether clang or hipshim picks the device libraries, and makes hipshim's pick.
//!
//! A wrong control library changes numerical results silently, so the choices here mirror clang's,
//! and the tests compare the two. They differ only where clang overlooks a math option.

pub(super) mod code_object;
pub(crate) mod lists;
mod math;
pub(super) mod switches;
pub(super) mod uncertain;

use super::invocation::Invocation;
use crate::backend::amd::detected::Amd;
use crate::base::{Result, text};
use crate::clang::opt;
use crate::cmdline::Query;
use crate::gpu::target::Target;
use crate::machine::settings::LibraryPicker;
use lists::{List, Picker};
use switches::Switches;
use uncertain::UncertainOption;

/// Who picks the device libraries, and why.
#[derive(Default)]
pub(crate) enum Mode {
    /// The command links no device libraries.
    #[default]
    Unused,
    ClangPicks {
        why: String,
    },
    Explicit {
        why: String,
        lists: Vec<List>,
    },
}

/// What was decided about a command's device code.
#[derive(Default)]
pub(crate) struct DeviceCode {
    pub mode: Mode,
    /// The code object version, unless it is left to clang's default.
    pub code_object: Option<u32>,
    /// Whether that version is our choice, which clang has to be told.
    pub pins_code_object: bool,
    /// Whether clang's own choice would not do: the bitcode is of another LLVM, or clang is misled.
    pub is_repair: bool,
}

impl DeviceCode {
    pub(crate) fn decide(amd: &Amd, targets: Option<&[Target]>) -> Result<Self> {
        let (machine, call, install) = amd.unpack();
        let forced_picker = machine.settings().library_picker.clone()?;
        // With `--hip-device-lib`, the user may name libraries that are not ROCm's.
        if call.wants_device_libraries() && !call.seen().has(opt::hip_device_lib_EQ) {
            install.bitcode()?;
        }
        let (Some(targets), Ok(clang)) = (targets, &install.clang) else {
            return Ok(Self::default());
        };
        let uncertain = UncertainOption::of(call);
        let given_version = call.seen().value(opt::mcode_object_version_EQ);
        let may_have_own_version = uncertain
            .iter()
            .any(|it| it.options.has(opt::mcode_object_version_EQ));
        let is_version_open = given_version.is_none() && !may_have_own_version;
        let lacks_generic_version =
            targets.iter().any(Target::is_generic) && !clang.capabilities.defaults_to_code_object_6;

        let is_relevant = call.wants_device_libraries() || call.links_device_code();
        let (true, Ok(bitcode)) = (is_relevant, &install.bitcode) else {
            let pins_code_object = is_version_open && lacks_generic_version;
            return Ok(Self {
                code_object: pins_code_object.then_some(code_object::FOR_GENERIC_TARGETS),
                pins_code_object,
                ..Self::default()
            });
        };

        let majors = clang.major.zip(bitcode.llvm);
        let is_mixed = majors.is_some_and(|(clang, bitcode)| clang != bitcode);
        let hip = install.installed_version();
        let our_version = || code_object::choose(machine, clang, bitcode, hip, targets);
        // Relocatable objects link only if their code object versions agree, and the other objects
        // may have been built with clang's default.
        let may_pin = || {
            let is_clangs =
                clang.capabilities.defaults_to_code_object_6 && our_version() == Some(6);
            !call.summary.is_relocatable || !is_version_open || is_clangs
        };
        let corrects_math = !is_mixed && is_clang_misled(call, targets) && may_pin();
        let is_explicit =
            forced_picker.map_or(is_mixed || corrects_math, |it| it == LibraryPicker::Hipshim);
        let mut decision = Self {
            is_repair: is_mixed || corrects_math,
            ..Self::default()
        };

        let needs_pin = is_explicit
            || is_mixed
            || lacks_generic_version
            || (bitcode.llvm.is_none() && code_object::lacks_default(machine, clang, bitcode));
        if let Some(given) = given_version {
            decision.code_object = text::parse(given);
        } else if needs_pin && is_version_open {
            decision.code_object = our_version();
            decision.pins_code_object = true;
        }
        if !call.wants_device_libraries() {
            return Ok(decision);
        }

        let why = match forced_picker {
            None if corrects_math => "clang would overlook a later math option".to_owned(),
            _ => reason(forced_picker, majors),
        };
        if !is_explicit {
            decision.mode = Mode::ClangPicks { why };
            return Ok(decision);
        }
        if let Some(UncertainOption { cause, .. }) = uncertain {
            let why = format!("hipshim cannot be sure of {cause}");
            decision.mode = Mode::ClangPicks { why };
            return Ok(decision);
        }
        let picker = Picker {
            machine,
            args: call.seen(),
            clang,
            bitcode,
            code_object: decision.code_object,
            may_sanitize: may_sanitize(call, targets),
        };
        decision.mode = match picker.lists(targets) {
            Ok(lists) => Mode::Explicit { why, lists },
            Err(obstacle) => Mode::ClangPicks {
                why: format!("a list cannot express {obstacle}"),
            },
        };
        Ok(decision)
    }

    pub(super) fn is_explicit(&self) -> bool {
        matches!(self.mode, Mode::Explicit { .. })
    }
}

/// Whether clang would pick a fast-math library although a later option turns that relaxation off.
pub(super) fn is_clang_misled(call: &Invocation, targets: &[Target]) -> bool {
    let is_misled = |target| Switches::read(call.seen(), target).mislead_clang();
    call.wants_device_libraries()
        && !call.seen().has(opt::hip_device_lib_EQ)
        && targets.iter().any(is_misled)
}

/// Whether `-fsanitize=address`, if the command has it, should reach the device passes.
pub(crate) fn may_sanitize(call: &Invocation, targets: &[Target]) -> bool {
    // A user who passes `-fgpu-sanitize` should get clang's warning if a target ignores the sanitizer.
    let is_asked_for = call
        .seen()
        .switch(opt::fgpu_sanitize, opt::fno_gpu_sanitize);
    is_asked_for.unwrap_or_else(|| {
        let are_targets_open = targets.is_empty() || UncertainOption::of(call).is_some();
        are_targets_open || targets.iter().any(Target::may_take_address_sanitizer)
    })
}

fn reason(forced_picker: Option<LibraryPicker>, majors: Option<(u32, u32)>) -> String {
    match (forced_picker, majors) {
        (Some(_), _) => "HIPSHIM_BITCODE says so".to_owned(),
        (None, Some((clang, bitcode))) => {
            format!("clang is {clang} and the bitcode is from LLVM {bitcode}")
        }
        (None, None) => "the LLVM version of clang or of the bitcode is unknown".to_owned(),
    }
}
