//! Carries a plan out: its inputs, its runs in turn, and what follows them.

mod cache_digest;
mod cmake_linker;
pub(super) mod dependencies;
mod inputs;
pub(crate) mod kernel_warning;
mod outputs;
mod share;
mod side_run;
mod timed;

use std::process::ExitStatus;

use bstr::BString;
use tempfile::TempDir;

use crate::base::{Diagnostic, Path, Result};
use crate::clang::device_rules;
use crate::machine::Machine;
use crate::plan::{CacheDigest, Dependencies, DigestRoute, Listing, Plan};
use crate::process::launch::{self, Deferral, Output, Run};
use crate::process::program::Program;
use crate::process::scratch;
use crate::process::streams::{print, print_error};
use crate::run::timings::Recorder;
use cache_digest::Digest;
use inputs::Inputs;
use share::Share;
use side_run::{SideRun, Started};

/// One plan, while it is carried out.
struct Execution<'a> {
    machine: &'a dyn Machine,
    plan: &'a Plan,
    inputs: Inputs,
    share: Option<Share>,
}

/// The runs for a compiler cache's digest, which go on side by side.
struct PendingDigest<'a> {
    wanted: &'a CacheDigest,
    jobs: Started,
    unseen: Vec<Started>,
    scratch: TempDir,
    /// Last, so that it is dropped last.
    _deferral: Deferral,
}

/// Gives the exit code, unless the compiler replaces this process.
pub(crate) fn run(machine: &dyn Machine, plan: &Plan, recorder: Option<Recorder>) -> Result<i32> {
    let status = match recorder.filter(|_| !plan.workload.inputs.is_empty()) {
        Some(recorder) => timed::run(&recorder, plan, || execute(machine, plan))?,
        None => execute(machine, plan)?,
    };
    Ok(launch::exit_code(status))
}

fn execute(machine: &dyn Machine, plan: &Plan) -> Result<ExitStatus> {
    let inputs = Inputs::make(plan)?;
    Execution {
        machine,
        plan,
        inputs,
        share: Share::take(machine, plan),
    }
    .run_all()
}

/// The plan's launcher and compiler, with its environment.
pub(crate) fn compiler(machine: &dyn Machine, plan: &Plan) -> Program {
    Program::new(
        machine.settings(),
        plan.programs(),
        plan.environment.clone(),
    )
}

impl<'a> Execution<'a> {
    /// Gives the status of the first run that fails, or of the last. By then no temporary file is left.
    fn run_all(self) -> Result<ExitStatus> {
        let steps = &self.plan.steps;
        for arguments in &steps.earlier_runs {
            let (status, _) = self.side_run(arguments, None).run(Output::Shown)?;
            if !status.success() {
                return Ok(status);
            }
            self.audit_compile()?;
        }
        outputs::remove(self.machine, steps.stale_output.as_slice())?;
        let listing = self
            .own_listing()
            .map(|it| self.side_run(it, None).start(Output::CapturedQuietly));
        let listing = listing.transpose()?;
        let pending = steps.cache_digest.as_ref().map(|it| self.start_digest(it));
        let mut pending = pending.transpose()?;
        // A launcher needs the digest now. A cache in front gets it after the main run's output.
        let for_launcher =
            pending.take_if(|it| matches!(it.wanted.route, DigestRoute::Argument { .. }));
        let digest = for_launcher.map(|it| self.digest(it)).transpose()?;
        let further = steps.further_arguments(&digest.map(Digest::finish).unwrap_or_default());
        let (status, mut printed) = self.run_main(&further)?;
        let listed = listing.map(Started::wait).transpose()?;
        if status.success() {
            self.audit_compile()?;
        }
        if let Some(wanted) = &steps.dependencies {
            printed = self.complete_dependencies(wanted, status, &printed, listed)?;
        }
        print(&printed)?;
        if let (Some(pending), Some(DigestRoute::Output { file, marker })) =
            (pending, steps.digest_route())
            && status.success()
        {
            self.digest(pending)?
                .append(&printed, file.as_ref(), *marker)?;
        }
        Ok(status)
    }

    fn audit_compile(&self) -> Result<()> {
        let (Some(wanted), Some(dir)) = (&self.plan.steps.compile_audit, self.inputs.dir()) else {
            return Ok(());
        };
        let audited = (wanted.examine)(self.machine, &dir);
        if let Some(warning) = audited.warning {
            print_error(warning.render("hipcc", "warning"));
        }
        // The next run uses the same directory.
        outputs::remove(self.machine, &audited.files)?;
        if audited.verdict.is_err() {
            // A build tool would otherwise treat the outputs as up to date.
            outputs::remove(self.machine, &wanted.outputs)?;
        }
        audited.verdict
    }

    fn own_listing(&self) -> Option<&[BString]> {
        match self.plan.steps.dependencies.as_ref()?.listing.as_ref()? {
            Listing::OwnRun(arguments) => Some(arguments),
            Listing::InMainRun(_) => None,
        }
    }

    /// Gives what is to be printed in the place of the main run's output.
    fn complete_dependencies(
        &self,
        wanted: &Dependencies,
        status: ExitStatus,
        printed: &[u8],
        listed: Option<(ExitStatus, Vec<u8>)>,
    ) -> Result<Vec<u8>> {
        let (own_rules, printed) = device_rules::extract(printed);
        if !status.success() {
            return Ok(printed);
        }
        let (listing_status, listed) = listed.unwrap_or_default();
        if !listing_status.success() {
            self.tolerate_failed_listing()?;
        }
        let (mut rules, _) = device_rules::extract(&listed);
        rules.extend(own_rules);
        dependencies::complete(self.machine, wanted, &rules, printed)
    }

    fn start_digest(&self, wanted: &'a CacheDigest) -> Result<PendingDigest<'a>> {
        let deferral = launch::defer_signals()?;
        let scratch = scratch::dir().map_err(inputs::cannot_write)?;
        let dir = Path::from_native(scratch.path());
        let start = |arguments, output| self.side_run(arguments, Some(&dir)).start(output);
        let unseen = wanted.preprocess_unseen.iter();
        Ok(PendingDigest {
            wanted,
            unseen: unseen
                .map(|it| start(it, Output::CapturedQuietly))
                .collect::<Result<_>>()?,
            jobs: start(&wanted.list_jobs, Output::OnlyMessagesCaptured)?,
            scratch,
            _deferral: deferral,
        })
    }

    fn digest(&self, pending: PendingDigest) -> Result<Digest<'a>> {
        let dir = Path::from_native(pending.scratch.path());
        let mut digest = Digest::new(self.machine, pending.wanted, &dir);
        match pending.jobs.output()? {
            Some(jobs) => digest.add_jobs(&jobs),
            None => digest.give_up("the compiler does not list its jobs"),
        }
        for run in pending.unseen {
            match run.output()? {
                Some(printed) => digest.add_unseen_passes(&printed),
                None => digest.give_up("a pass cannot be preprocessed"),
            }
        }
        Ok(digest)
    }

    /// A driver that leaves its temporary files behind after a signal gets our directory as `TMPDIR`. A
    /// launcher does not, since it may start a server that outlives us.
    fn program(&self, words: Vec<BString>, scratch: Option<&Path>) -> Program {
        let would_leave_files = !self.plan.workload.driver.cleans_up && words.len() == 1;
        let dir = scratch
            .cloned()
            .or(self.inputs.dir().filter(|_| would_leave_files));
        let mut environment = self.plan.environment.clone();
        for name in ["TMPDIR", "TMP"] {
            environment.extend(dir.iter().map(|dir| (name, dir.to_word())));
        }
        Program::new(self.machine.settings(), words, environment)
    }

    /// Runs the main command. If nothing has to follow, the compiler may replace this process.
    fn run_main(&self, further: &[BString]) -> Result<(ExitStatus, Vec<u8>)> {
        let (plan, steps) = (self.plan, &self.plan.steps);
        let expanded = || self.completed([&plan.arguments.expanded(), further].concat());
        let arguments = self.completed([&plan.main_arguments(), further].concat());
        let mut run = Run {
            program: &self.program(plan.programs(), None),
            arguments: &arguments,
            overflow: Some(side_run::overflow(plan.workload.driver, &expanded)),
        };
        let required: Vec<BString>;
        if steps.optional_argument.is_some() || steps.cmake_linker.is_some() {
            let (status, messages) = launch::run(&run, Output::MessagesCaptured)?;
            let has_failed = status.code().is_some_and(|it| it != 0);
            let Some(optional) = steps.optional_argument.as_ref().filter(|_| has_failed) else {
                print_error(&messages);
                if let Some(linker) = &steps.cmake_linker {
                    print_error(cmake_linker::line(self.machine, linker, &messages)?);
                }
                return Ok((status, Vec::new()));
            };
            log::warn!("the compile failed with {optional}, and is repeated without it");
            required = arguments
                .iter()
                .filter(|it| *it != optional)
                .cloned()
                .collect();
            run.arguments = &required;
        }
        let appends_digest = matches!(steps.digest_route(), Some(DigestRoute::Output { .. }));
        if steps.dependencies.is_none() && !appends_digest {
            let status = match steps.kernel_warning.is_some() || steps.link_audit.is_some() {
                true => launch::run_and_stay(&run)?,
                false => launch::run_last(&run)?,
            };
            return Ok((status, Vec::new()));
        }
        let prints_rules = steps.dependencies.as_ref().is_some_and(|it| {
            matches!(it.listing, Some(Listing::InMainRun(_))) || it.outputs.contains(&None)
        });
        let output = if prints_rules || appends_digest {
            Output::Captured
        } else {
            Output::Shown
        };
        launch::run(&run, output)
    }

    /// Accepts a failed listing unless the command compiles HIP source. A device pass that the main run
    /// never ran may fail, and has then listed what it could.
    fn tolerate_failed_listing(&self) -> Result<()> {
        log::warn!("the listing of the headers of every pass failed");
        if !self.plan.workload.compiles_hip_source {
            return Ok(());
        }
        let arguments = self.own_listing().unwrap_or_default();
        let command = [&[self.plan.compiler.to_word()], arguments].concat();
        let note = format!("this failed: {}", self.machine.os().shell_line(&command));
        Err(Diagnostic::new("cannot list the headers of the device passes").note(note))
    }

    /// Fills in what is known only at run time: the names of our temporary inputs, and the number of jobs.
    fn completed(&self, mut arguments: Vec<BString>) -> Vec<BString> {
        if let Some(share) = &self.share {
            share.apply(&mut arguments);
        }
        self.inputs.name_in(arguments)
    }

    /// A side run does not use the launcher. `scratch`, if given, replaces the plan's temporary directory.
    fn side_run(&self, arguments: &[BString], scratch: Option<&Path>) -> SideRun {
        let arguments = inputs::with_scratch(arguments.to_vec(), scratch);
        SideRun {
            program: self.program(vec![self.plan.compiler.to_word()], scratch),
            arguments: self.completed(arguments),
            driver: self.plan.workload.driver,
        }
    }
}
