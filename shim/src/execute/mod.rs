//! Carries a plan out: its inputs, its runs in turn, and what follows them.

mod cache_digest;
pub mod dependencies;
mod inputs;

use std::process::ExitStatus;

use bstr::BString;

use crate::backend::plan::Plan;
use crate::backend::plan::{CacheDigest, DigestRoute, Driver, Listing};
use crate::base::{Diagnostic, Machine, Result};
use crate::clang::device_rules;
use crate::process::launch::{self, Output, Run};
use crate::process::program::Program;
use crate::process::streams::print;
use inputs::Inputs;

/// One plan, while it is carried out.
struct Execution<'a> {
    machine: &'a dyn Machine,
    plan: &'a Plan,
    inputs: Inputs,
}

/// Gives the exit code, unless the compiler replaces this process.
pub fn run(machine: &dyn Machine, plan: &Plan) -> Result<i32> {
    let inputs = Inputs::make(plan)?;
    let status = Execution {
        machine,
        plan,
        inputs,
    }
    .run_all()?;
    Ok(launch::exit_code(status))
}

/// The plan's launcher and compiler, with its environment.
pub fn compiler(machine: &dyn Machine, plan: &Plan) -> Program {
    Program::new(
        machine.settings(),
        plan.programs(),
        plan.environment.clone(),
    )
}

impl Execution<'_> {
    /// Gives the status of the first run that fails, or of the last. By then no temporary file is left.
    fn run_all(self) -> Result<ExitStatus> {
        let steps = &self.plan.steps;
        for arguments in &steps.earlier_runs {
            let (status, _) = self.run(self.plan.programs(), arguments, Output::Shown)?;
            if !status.success() {
                return Ok(status);
            }
        }
        let digest = match &steps.cache_digest {
            Some(wanted) => self.digest(wanted)?,
            None => String::new(),
        };
        let (status, printed) = self.run_main(&steps.further_arguments(&digest))?;
        let (own_rules, mut printed) = device_rules::extract(&printed);
        if let Some(wanted) = steps.dependencies.as_ref().filter(|_| status.success()) {
            let listed = match &wanted.listing {
                Some(Listing::OwnRun(arguments)) => self.list_dependencies(arguments)?,
                _ => Vec::new(),
            };
            let (mut rules, _) = device_rules::extract(&listed);
            rules.extend(own_rules);
            printed = dependencies::complete(self.machine, wanted, &rules, printed)?;
        }
        print(printed)?;
        if let Some(DigestRoute::Output { file, marker }) = self.digest_route()
            && status.success()
        {
            cache_digest::append(self.machine, &digest, file.as_ref(), *marker)?;
        }
        Ok(status)
    }

    fn digest(&self, wanted: &CacheDigest) -> Result<String> {
        let mut rules = Vec::new();
        if let Some(arguments) = &wanted.listing {
            let status;
            (status, rules) = self.list(arguments)?;
            if !status.success() {
                return Ok(cache_digest::unique());
            }
        }
        let digest = cache_digest::of(self.machine, &self.plan.compiler, &wanted.unseen, &rules);
        Ok(digest.unwrap_or_else(cache_digest::unique))
    }

    /// After a signal nvcc leaves its temporary files, so it gets our directory for them. A launcher
    /// does not, since it may start a server that outlives us.
    fn program(&self, words: Vec<BString>) -> Program {
        let is_bare_nvcc = self.plan.workload.driver == Driver::Nvcc && words.len() == 1;
        let dir = self.inputs.dir().filter(|_| is_bare_nvcc);
        let mut environment = self.plan.environment.clone();
        environment.extend(dir.map(|dir| ("TMPDIR", dir.to_word())));
        Program::new(self.machine.settings(), words, environment)
    }

    fn digest_route(&self) -> Option<&DigestRoute> {
        Some(&self.plan.steps.cache_digest.as_ref()?.route)
    }

    /// If nothing follows it, it may take our place.
    fn run_main(&self, further: &[BString]) -> Result<(ExitStatus, Vec<u8>)> {
        let (plan, steps) = (self.plan, &self.plan.steps);
        let expanded = || {
            self.inputs
                .name_in([&plan.arguments.expanded(), further].concat())
        };
        let run = Run {
            program: &self.program(plan.programs()),
            arguments: &self
                .inputs
                .name_in([&plan.arguments.compact(), further].concat()),
            expanded: reads_response_files(plan).then_some(&expanded),
        };
        let appends_digest = matches!(self.digest_route(), Some(DigestRoute::Output { .. }));
        if steps.dependencies.is_none() && !appends_digest {
            return Ok((launch::run_last(&run)?, Vec::new()));
        }
        let prints_rules = steps.dependencies.as_ref().is_some_and(|it| {
            matches!(it.listing, Some(Listing::InMainRun(_))) || it.outputs.contains(&None)
        });
        let output = if prints_rules {
            Output::Captured
        } else {
            Output::Shown
        };
        launch::run(&run, output)
    }

    /// A device pass that the main run has not run may fail, and has then listed what it could.
    fn list_dependencies(&self, arguments: &[BString]) -> Result<Vec<u8>> {
        let (status, rules) = self.list(arguments)?;
        if status.success() || !self.plan.workload.compiles_hip_source {
            return Ok(rules);
        }
        let command = [&[self.plan.compiler.to_word()], arguments].concat();
        let note = format!("this failed: {}", self.machine.os().shell_line(&command));
        Err(Diagnostic::new("cannot list the headers of the device passes").note(note))
    }

    fn list(&self, arguments: &[BString]) -> Result<(ExitStatus, Vec<u8>)> {
        let compiler = vec![self.plan.compiler.to_word()];
        let (status, printed) = self.run(compiler, arguments, Output::CapturedQuietly)?;
        if !status.success() {
            log::warn!("the listing of the headers of every pass failed");
        }
        Ok((status, printed))
    }

    fn run(
        &self,
        programs: Vec<BString>,
        arguments: &[BString],
        output: Output,
    ) -> Result<(ExitStatus, Vec<u8>)> {
        let expanded = || self.inputs.name_in(arguments.to_vec());
        let run = Run {
            program: &self.program(programs),
            arguments: &expanded(),
            expanded: reads_response_files(self.plan).then_some(&expanded),
        };
        launch::run(&run, output)
    }
}

fn reads_response_files(plan: &Plan) -> bool {
    plan.workload.driver == Driver::Clang
}
