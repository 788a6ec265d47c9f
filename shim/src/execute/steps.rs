//! Carries a plan out: its inputs, its runs in turn, and what follows them.

use bstr::BString;

use super::inputs::Inputs;
use super::{ccache, dependencies};
use crate::backend::interface::{Driver, Listing};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::clang::device_rules;
use crate::plan::Plan;
use crate::process::launch::{Output, Run, Runner, Status};
use crate::process::program::Program;
use crate::process::streams::print;

/// Why the steps end early.
enum Stop {
    Error(Diagnostic),
    Failure(Status),
}

/// One plan, while it is carried out.
struct Execution<'a> {
    machine: &'a dyn Machine,
    plan: &'a Plan,
    compiler: &'a Program,
    inputs: Inputs,
    runner: Runner,
}

/// Gives the status of the first run that fails, or of the last. By then no temporary file is left.
pub fn carry_out(machine: &dyn Machine, compiler: &Program, plan: &Plan) -> Result<Status> {
    let mut runner = Runner::default();
    let inputs = Inputs::make(plan, &mut runner)?;
    let mut execution = Execution {
        machine,
        plan,
        compiler,
        inputs,
        runner,
    };
    match execution.run_all() {
        Ok(status) | Err(Stop::Failure(status)) => Ok(status),
        Err(Stop::Error(error)) => Err(error),
    }
}

impl Execution<'_> {
    fn run_all(&mut self) -> Result<Status, Stop> {
        let steps = &self.plan.steps;
        for arguments in &steps.earlier_runs {
            let (status, _) = self.run(self.compiler, arguments, Output::Shown)?;
            require_success(status)?;
        }
        let (status, printed) = self.run_main()?;
        let (own_rules, mut printed) = device_rules::extract(&printed);
        if let Some(wanted) = steps.dependencies.as_ref().filter(|_| status.is_success()) {
            let listed = match &wanted.listing {
                Listing::InMainRun(_) => Vec::new(),
                Listing::OwnRun(arguments) => self.list(arguments)?.1,
            };
            let (mut rules, _) = device_rules::extract(&listed);
            rules.extend(own_rules);
            printed = dependencies::complete(self.machine, wanted, &rules, printed)?;
        }
        print(printed)?;
        require_success(status)?;
        if let Some(probe) = &steps.cache_probe {
            ccache::append_mark(self.machine, self.compiler, self.plan, probe)?;
        }
        Ok(status)
    }

    /// If nothing follows it, it may take our place.
    fn run_main(&mut self) -> Result<(Status, Vec<u8>)> {
        let (plan, steps) = (self.plan, &self.plan.steps);
        let expanded = || {
            let arguments = [
                plan.arguments.expanded(),
                steps.further_arguments().to_vec(),
            ];
            self.inputs.name_in(arguments.concat())
        };
        let run = Run {
            program: self.compiler,
            arguments: &self.inputs.name_in(plan.main_arguments()),
            expanded: reads_response_files(plan).then_some(&expanded),
        };
        if steps.dependencies.is_none() && steps.cache_probe.is_none() {
            return Ok((self.runner.run_last(&run)?, Vec::new()));
        }
        let prints_rules = steps.dependencies.as_ref().is_some_and(|it| {
            matches!(it.listing, Listing::InMainRun(_)) || it.outputs.contains(&None)
        });
        let output = if prints_rules {
            Output::Captured
        } else {
            Output::Shown
        };
        self.runner.run(&run, output)
    }

    /// Has the compiler list files. It may fail where the main run does not, and has then still
    /// listed what it could.
    fn list(&mut self, arguments: &[BString]) -> Result<(Status, Vec<u8>), Stop> {
        let words = vec![self.plan.compiler.to_word()];
        let compiler = Program::new(
            self.machine.settings(),
            words,
            self.plan.environment.clone(),
        );
        let (status, printed) = self.run(&compiler, arguments, Output::CapturedQuietly)?;
        if status.is_signal() {
            return Err(Stop::Failure(status));
        }
        if !status.is_success() {
            log::warn!("the listing of the headers of every pass failed");
        }
        Ok((status, printed))
    }

    fn run(
        &mut self,
        program: &Program,
        arguments: &[BString],
        output: Output,
    ) -> Result<(Status, Vec<u8>)> {
        let expanded = || self.inputs.name_in(arguments.to_vec());
        let run = Run {
            program,
            arguments: &expanded(),
            expanded: reads_response_files(self.plan).then_some(&expanded),
        };
        self.runner.run(&run, output)
    }
}

fn reads_response_files(plan: &Plan) -> bool {
    plan.workload.driver == Driver::Clang
}

fn require_success(status: Status) -> Result<(), Stop> {
    status
        .is_success()
        .then_some(())
        .ok_or(Stop::Failure(status))
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}
