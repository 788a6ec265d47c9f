//! Compares what a link asks for with what its inputs hold.

use bstr::ByteSlice;

use super::{LinkInputs, RdcObject};
use crate::backend::amd::gpu::flags;
use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::invocation::Invocation;
use crate::backend::link_line::ACCEPT_GAPS;
use crate::base::{Diagnostic, Result};
use crate::clang::capabilities::Capabilities;
use crate::clang::opt;
use crate::cmdline::Arg;
use crate::fatbin::contents::Driver;
use crate::gpu::target::Target;
use crate::machine::settings::Settings;

pub(super) const FILES_SHOWN: usize = 4;

/// One link, with its inputs read.
pub(crate) struct Link<'a> {
    call: &'a Invocation,
    inputs: &'a LinkInputs,
    selection: &'a Selection,
    clang: &'a Capabilities,
    /// Whether the user chose the targets.
    has_named_targets: bool,
    /// Whether the user accepts a target that lacks some of the kernels.
    accepts_gaps: bool,
}

impl<'a> Link<'a> {
    pub(crate) fn new(
        settings: &Settings,
        call: &'a Invocation,
        selection: &'a Selection,
        clang: &'a Capabilities,
    ) -> Self {
        Self {
            call,
            inputs: &call.link_inputs,
            selection,
            clang,
            has_named_targets: flags::users_choice(settings, call).is_some(),
            accepts_gaps: settings.ignores_mismatch(),
        }
    }

    /// Fails if one of the program's targets would lack a kernel.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_readable()?;
        self.check_drivers()?;
        self.check_archives_are_seen()?;
        // A HIP source on the link line is compiled for every target.
        for target in self
            .selection
            .targets
            .iter()
            .filter(|_| !self.call.compiles_hip())
        {
            let lacking = self.lacking(target);
            if !lacking.is_empty() && lacking.len() == self.inputs.rdc_objects.len() {
                let message = format!("no input of this link has device code for {target}");
                return Err(self.explain(Diagnostic::new(message), target, &lacking));
            }
        }
        if self.accepts_gaps {
            return Ok(());
        }
        self.check_each_file_is_used()?;
        self.check_no_target_has_gaps()
    }

    fn check_no_target_has_gaps(&self) -> Result<()> {
        for target in &self.selection.targets {
            let lacking = self.lacking(target);
            if let Some(first) = lacking.first() {
                let message = format!("the kernels of {first} would be missing on {target}");
                let error = self.explain(Diagnostic::new(message), target, &lacking);
                return Err(error.note(ACCEPT_GAPS));
            }
        }
        Ok(())
    }

    fn check_each_file_is_used(&self) -> Result<()> {
        let targets = &self.selection.targets;
        let is_used =
            |rdc_object: &RdcObject| targets.iter().any(|target| self.has(rdc_object, target));
        let mut files = self.inputs.rdc_objects.chunk_by(|a, b| a.file == b.file);
        let unused = files.find(|rdc_objects| !rdc_objects.iter().any(is_used));
        let Some((rdc_objects, target)) = unused.zip(targets.first()) else {
            return Ok(());
        };
        let message = format!(
            "this link would lose all kernels of '{}'",
            rdc_objects[0].file
        );
        let lacking = Vec::from_iter(rdc_objects);
        let error = self.explain(Diagnostic::new(message), target, &lacking);
        Err(error.note(ACCEPT_GAPS))
    }

    /// Fails if this clang would overlook an archive's device code. We do not add
    /// `--whole-archive`, since it would change the host's link too.
    fn check_archives_are_seen(&self) -> Result<()> {
        let has_other_code = self.inputs.has_objects() || self.call.compiles_hip();
        let takes_whole_archives = |arg: &Arg| {
            let is_for_linker = arg.is_any(&[opt::Wl_COMMA, opt::Xlinker]);
            arg.is(opt::emit_static_lib)
                || (is_for_linker && arg.value().contains_str("--whole-archive"))
        };
        let are_seen = self.clang.links_device_archives_alone
            || has_other_code
            || self.call.seen().iter().any(takes_whole_archives);
        let mut rdc_objects = self.inputs.rdc_objects.iter();
        let Some(rdc_object) = rdc_objects.find(|it| it.driver == Driver::New && !are_seen) else {
            return Ok(());
        };
        Err(Diagnostic::new(format!(
            "this clang would leave out the kernels of {rdc_object}"
        ))
        .note("its new driver looks into archives only when an object has device code too")
        .fix("put the archive between -Wl,--whole-archive and -Wl,--no-whole-archive"))
    }

    fn lacking(&self, wanted: &Target) -> Vec<&RdcObject> {
        let rdc_objects = self.inputs.rdc_objects.iter();
        rdc_objects
            .filter(|rdc_object| !self.has(rdc_object, wanted))
            .collect()
    }

    fn has(&self, rdc_object: &RdcObject, wanted: &Target) -> bool {
        // The new driver goes by the objects' targets, and not by the link's.
        let is_new = rdc_object.driver == Driver::New;
        let matches_features = is_new || self.clang.matches_target_features;
        let holds = |wanted: &Target| {
            let fits = |held: &Target| held == wanted || (matches_features && held.serves(wanted));
            rdc_object.targets.iter().any(fits)
        };
        let holds_both_settings = |feature: &str| wanted.both_settings(feature).iter().all(holds);
        rdc_object.fault.is_some()
            || holds(wanted)
            || (is_new && ["xnack", "sramecc"].into_iter().any(holds_both_settings))
    }

    fn explain(&self, problem: Diagnostic, target: &Target, lacking: &[&RdcObject]) -> Diagnostic {
        let mut notes: Vec<String> = lacking
            .iter()
            .take(FILES_SHOWN)
            .map(|it| holdings(it))
            .collect();
        if lacking.len() > FILES_SHOWN {
            notes.push(format!("{} more lack it too", lacking.len() - FILES_SHOWN));
        }
        notes.push(format!("the link's targets are {}", self.selection.origin));
        let mut fix = format!("compile every file with {}", target.flag());
        if let Some(common) = self.inputs.common_target() {
            fix += &format!(", or link for what they hold, as with {}", common.flag());
        }
        problem.notes(notes).fix(fix)
    }

    /// Fails if we cannot read an input's device code, unless the user names the targets: a newer
    /// clang may still read it.
    fn check_readable(&self) -> Result<()> {
        let Some((rdc_object, fault)) = self.inputs.first_unreadable() else {
            return Ok(());
        };
        if self.has_named_targets {
            return Ok(());
        }
        Err(Diagnostic::new(format!(
            "cannot tell which GPUs {rdc_object} was compiled for"
        ))
        .note(fault)
        .note("a link for other GPUs would give a program without its kernels")
        .fix("name them with --offload-arch or HCC_AMDGPU_TARGET"))
    }

    /// Each of clang's two drivers overlooks the other's device code.
    fn check_drivers(&self) -> Result<()> {
        let Some(first) = self.inputs.leading().next() else {
            return Ok(());
        };
        let made_by = |rdc_object: &RdcObject| {
            format!(
                "{rdc_object} was compiled with {}",
                flag_of(rdc_object.driver)
            )
        };
        let fix = "compile and link with the same offload driver";
        if let Some(other) = self.inputs.leading().find(|it| it.driver != first.driver) {
            let error = Diagnostic::new("no link can take device code from both offload drivers");
            return Err(error.notes([made_by(first), made_by(other)]).fix(fix));
        }
        if first.driver == Driver::Old && !self.clang.has_old_driver {
            let message = format!("this clang cannot link the device code of {first}");
            return Err(Diagnostic::new(message)
                .note("it was compiled by the old offload driver, which clang 24 removed")
                .fix("compile it again with this clang, or link with the clang that compiled it"));
        }
        match self.call.chosen_driver() {
            Some(chosen) if chosen != first.driver => {
                let message = format!("a link with {} would lose kernels", flag_of(chosen));
                Err(Diagnostic::new(message).note(made_by(first)).fix(fix))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn holdings(rdc_object: &RdcObject) -> String {
    let targets: Vec<String> = rdc_object.targets.iter().map(Target::to_string).collect();
    format!("{rdc_object} holds {}", targets.join(", "))
}

pub(crate) fn flag_of(driver: Driver) -> &'static str {
    match driver {
        Driver::New => opt::offload_new_driver.spelling(),
        Driver::Old => opt::no_offload_new_driver.spelling(),
    }
}
