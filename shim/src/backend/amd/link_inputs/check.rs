//! Compares what a link asks for with what its inputs hold.

use bstr::ByteSlice;

use super::{Holder, LinkInputs};
use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::clang::capabilities::Capabilities;
use crate::clang::opt;
use crate::cmdline::arg::Arg;
use crate::fatbin::contents::Driver;
use crate::gpu::target::Target;

const FILES_SHOWN: usize = 4;

/// One link, with its inputs read.
pub struct Link<'a> {
    pub call: &'a Invocation,
    pub inputs: &'a LinkInputs,
    pub selection: &'a Selection,
    pub clang: &'a Capabilities,
    /// Whether the user chose the targets.
    pub has_named_targets: bool,
}

impl Link<'_> {
    /// Fails if the program would have no kernels for one of its targets.
    pub fn check(&self) -> Result<()> {
        self.check_readable()?;
        self.check_drivers()?;
        // The new driver links whatever the objects hold, and a source supplies every target.
        let is_by_flags = self
            .inputs
            .holders
            .iter()
            .any(|it| it.driver == Driver::Old);
        if !is_by_flags || self.call.compiles_hip() {
            return Ok(());
        }
        for target in &self.selection.targets {
            let lacking = self.lacking(target);
            if lacking.len() == self.inputs.holders.len() {
                let message = format!("no input of this link has device code for {target}");
                return Err(self.explain(Diagnostic::new(message), target, &lacking));
            }
        }
        Ok(())
    }

    /// One for each target that some input lacks, and for archives that clang will not look into.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warning = |target: &Target| {
            let lacking = self.lacking(target);
            let first = lacking.first()?;
            let message = format!("the kernels of {first} will be missing on {target}");
            Some(self.explain(Diagnostic::new(message), target, &lacking))
        };
        let mut warnings: Vec<Diagnostic> =
            self.selection.targets.iter().filter_map(warning).collect();
        warnings.extend(self.overlooked_archive());
        warnings
    }

    /// There is no repair: `--whole-archive` would change the host's link too.
    fn overlooked_archive(&self) -> Option<Diagnostic> {
        let has_other_code = self.inputs.has_objects() || self.call.compiles_hip();
        let takes_whole_archives = |arg: &Arg| {
            arg.is_any(&[opt::Wl_COMMA, opt::Xlinker])
                && arg.value().contains_str("--whole-archive")
        };
        if self.clang.links_device_archives_alone
            || has_other_code
            || self.call.seen().iter().any(takes_whole_archives)
        {
            return None;
        }
        let holder = self
            .inputs
            .holders
            .iter()
            .find(|it| it.driver == Driver::New)?;
        Some(
            Diagnostic::new(format!("this clang will leave out the kernels of {holder}"))
                .note("its new driver looks into archives only when an object has device code too")
                .fix("put the archive between -Wl,--whole-archive and -Wl,--no-whole-archive"),
        )
    }

    fn lacking(&self, wanted: &Target) -> Vec<&Holder> {
        let fits = |held: &Target| {
            held == wanted || (self.clang.matches_target_features && held.serves(wanted))
        };
        let holders = self.inputs.holders.iter();
        let lacks = |it: &&Holder| it.fault.is_none() && !it.targets.iter().any(fits);
        holders.filter(lacks).collect()
    }

    fn explain(&self, problem: Diagnostic, target: &Target, lacking: &[&Holder]) -> Diagnostic {
        let mut notes: Vec<String> = lacking
            .iter()
            .take(FILES_SHOWN)
            .map(|it| holdings(it))
            .collect();
        if lacking.len() > FILES_SHOWN {
            notes.push(format!("{} more lack it too", lacking.len() - FILES_SHOWN));
        }
        notes.push(format!("the link's targets are {}", self.selection.origin));
        let fix = format!(
            "compile every file with {}, or link for what they hold",
            target.flag()
        );
        problem.notes(notes).fix(fix)
    }

    /// A newer clang may read what we cannot, but has to be told the targets.
    fn check_readable(&self) -> Result<()> {
        let Some((holder, fault)) = self.inputs.first_unreadable() else {
            return Ok(());
        };
        if self.has_named_targets {
            return Ok(());
        }
        Err(
            Diagnostic::new(format!("cannot tell which GPUs {holder} was compiled for"))
                .note(fault)
                .note("a link for other GPUs would give a program without its kernels")
                .fix("name them with --offload-arch or HCC_AMDGPU_TARGET"),
        )
    }

    /// Each of clang's two drivers overlooks the other's device code.
    fn check_drivers(&self) -> Result<()> {
        let Some(first) = self.inputs.leading().next() else {
            return Ok(());
        };
        let made_by =
            |holder: &Holder| format!("{holder} was compiled with {}", flag_of(holder.driver));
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

fn holdings(holder: &Holder) -> String {
    let targets: Vec<String> = holder.targets.iter().map(Target::to_string).collect();
    format!("{holder} holds {}", targets.join(", "))
}

pub fn flag_of(driver: Driver) -> &'static str {
    match driver {
        Driver::New => opt::offload_new_driver.spelling(),
        Driver::Old => opt::no_offload_new_driver.spelling(),
    }
}
