//! Finds a target that clang will refuse, and says why.
//!
//! Clang is only asked about a target that our table or the device libraries cast doubt on.
//! Its answer decides, so a build of clang that knows more than we do is never held back.

use bstr::{BString, ByteSlice};

use super::alternative;
use super::defaults::Defaults;
use super::flags::NATIVE;
use super::selection::Selection;
use crate::backend::amd::detected::Amd;
use crate::backend::amd::device_code::code_object::FOR_GENERIC_TARGETS;
use crate::backend::amd::install::bitcode::Bitcode;
use crate::base::{Diagnostic, Result, text};
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::cmdline::Query;
use crate::gpu::processor::Processor;
use crate::gpu::spelling;
use crate::gpu::target::Target;
use crate::machine::{Probe, vars};

const TRIAL: [&str; 6] = ["-###", "-c", "-nogpuinc", "-x", "hip", "-"];

/// Only AMD's builds of clang have this program in their directory.
const MARK_OF_AMDS_BUILD: &str = "amdclang++";

/// What the targets of one command are checked against.
pub(crate) struct Check<'a> {
    pub amd: &'a Amd<'a>,
    pub clang: &'a Clang,
    pub defaults: &'a Defaults,
}

impl Check<'_> {
    pub(crate) fn run(&self, probe: &dyn Probe, selection: &Selection) -> Result<()> {
        if let Some(fault) = self
            .defaults
            .list
            .as_ref()
            .and_then(|list| list.fault.clone())
        {
            return Err(fault);
        }
        if selection.is_clang_default() {
            return Ok(());
        }
        for target in &selection.targets {
            let refusal = if target.processor == NATIVE {
                self.native_without_gpu()
            } else {
                self.refusal(probe, target)
            };
            if let Some(refusal) = refusal {
                return Err(refusal.note(format!("{target} was chosen: {}", selection.origin)));
            }
        }
        Ok(())
    }

    fn refusal(&self, probe: &dyn Probe, target: &Target) -> Option<Diagnostic> {
        let library_fault = self.lacking_libraries(target);
        let clang_fault = self.fault_of_clang(target);
        if library_fault.is_none() && clang_fault.is_none() {
            return self.generic_in_old_code_object(target);
        }
        let machine = self.amd.machine;
        let is_amds = || self.clang.tool(machine, MARK_OF_AMDS_BUILD).is_some();
        let is_just_new = target.known().is_none_or(|it| it.takes(&target.features));
        if library_fault.is_none() && is_just_new && target.is_well_formed() && is_amds() {
            return None;
        }

        let refusal = if self.is_refused(probe, target, None) {
            clang_fault.unwrap_or_else(|| self.unknown(target))
        } else {
            let bitcode = library_fault.filter(|it| self.is_refused(probe, target, Some(it)))?;
            let message = format!("the device libraries have nothing for {}", target.processor);
            Diagnostic::new(message).note(format!("they are {}", bitcode.dir))
        };
        Some(self.with_alternative(refusal, target))
    }

    /// The libraries that the command links, if they do not cover the target.
    fn lacking_libraries(&self, target: &Target) -> Option<&Bitcode> {
        let bitcode = self.amd.install.bitcode.as_ref().ok()?;
        let has_own_list = self.amd.call.seen().has(opt::hip_device_lib_EQ);
        let needs_them = self.amd.call.wants_device_libraries() && !has_own_list;
        let lacks = needs_them && !target.is_spirv() && !bitcode.supports(self.amd.machine, target);
        lacks.then_some(bitcode)
    }

    /// Why our table of processors expects this clang to refuse the target, if it does.
    fn fault_of_clang(&self, target: &Target) -> Option<Diagnostic> {
        let name = &target.processor;
        let Some(processor) = target.known() else {
            return self.fault_of_unlisted(target);
        };
        if !processor.takes(&target.features) {
            return Some(wrong_features(processor, target));
        }
        let major = self.clang.major.filter(|major| !processor.is_in(*major))?;
        let message = match processor.removed_in.filter(|removal| major >= *removal) {
            Some(removal) => format!("{name} was dropped in clang {removal}"),
            None => format!("{name} needs clang {} or later", processor.added_in),
        };
        let message = format!("{message}, and this is clang {major}");
        Some(Diagnostic::new(message).note(format!("the compiler is {}", self.clang.program)))
    }

    fn fault_of_unlisted(&self, target: &Target) -> Option<Diagnostic> {
        if !target.is_spirv() {
            return Some(self.unknown(target));
        }
        let message = format!("{target} needs clang 19 or later");
        (!self.clang.capabilities.has_spirv_target).then(|| Diagnostic::new(message))
    }

    fn unknown(&self, target: &Target) -> Diagnostic {
        let name = &target.processor;
        if name.starts_with("sm_") || name.starts_with("compute_") {
            let message = format!("'{name}' is one of NVIDIA's GPUs, and HIP_PLATFORM is amd");
            let switch = self
                .amd
                .machine
                .os()
                .set_command(vars::HIP_PLATFORM, b"nvidia");
            let fix = format!("name one of AMD's, such as gfx90a, or {switch}");
            return Diagnostic::new(message).fix(fix);
        }
        let error = Diagnostic::new(format!("'{name}' is no GPU target that this clang knows"))
            .note(format!("the compiler is {}", self.clang.program));
        match spelling::likely_meant(name).as_slice() {
            [] => error.fix("name a target such as gfx90a; hipshim doctor shows this machine's"),
            meant => error.fix(format!("did you mean {}?", meant.join(" or "))),
        }
    }

    /// Asks clang whether it refuses the target. With `bitcode`, clang checks those device libraries too.
    fn is_refused(&self, probe: &dyn Probe, target: &Target, bitcode: Option<&Bitcode>) -> bool {
        let mut words = TRIAL.map(BString::from).to_vec();
        words.push(target.flag().into());
        words.push(bitcode.map_or("-nogpulib".into(), Bitcode::flag));
        let Some(answer) = probe.ask(&self.clang.program.path, &words) else {
            return false;
        };
        // Under -###, older clangs end with status 0 whatever they report.
        let is_about_target = |line: &[u8]| {
            let message = line.split_once_str("error: ").map(|(_, message)| message);
            message.is_some_and(|message| message.contains_str(&target.processor))
        };
        answer.stderr.lines().any(is_about_target)
    }

    fn with_alternative(&self, refusal: Diagnostic, target: &Target) -> Diagnostic {
        if refusal.fix.is_some() {
            return refusal;
        }
        let found = alternative::for_target(self.amd.machine, &self.amd.install, target);
        refusal.fix(found.unwrap_or_else(|| format!("install a ROCm that has {target}")))
    }

    fn native_without_gpu(&self) -> Option<Diagnostic> {
        // Clang will ask the tool that the command names.
        if self.amd.call.seen().has(opt::offload_arch_tool_EQ) {
            return None;
        }
        if let Some(failure) = &self.defaults.failure {
            return Some(failure.clone());
        }
        let message = "the target is 'native', but no AMD GPU was found on this machine";
        Some(Diagnostic::new(message).fix("name the GPU, as in --offload-arch=gfx90a"))
    }

    fn generic_in_old_code_object(&self, target: &Target) -> Option<Diagnostic> {
        let version: u32 = text::parse(self.amd.call.seen().value(opt::mcode_object_version_EQ)?)?;
        if !target.is_generic() || version >= FOR_GENERIC_TARGETS {
            return None;
        }
        let message = format!(
            "{target} needs code object version {FOR_GENERIC_TARGETS}, \
             and the command asks for {version}"
        );
        Some(Diagnostic::new(message).fix("remove -mcode-object-version"))
    }
}

fn wrong_features(processor: &Processor, target: &Target) -> Diagnostic {
    let error = Diagnostic::new(format!(
        "'{target}' has features that {} lacks",
        processor.name
    ));
    match processor.features {
        [] => error.fix(format!("write {} alone", processor.name)),
        features => error.fix(format!(
            "set only {}, once each, and with + or - after it",
            features.join(" and ")
        )),
    }
}
