//! Carries a plan out: its inputs, its runs in turn, and what follows them.

use bstr::BString;

use super::ccache;
use super::inputs::Inputs;
use crate::backend::interface::Driver;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::plan::Plan;
use crate::process::launch::{Output, Run, Runner, Status};
use crate::process::program::Program;

/// Gives the status of the first run that fails, or of the last. By then no temporary file is left.
pub fn carry_out(machine: &dyn Machine, compiler: &Program, plan: &Plan) -> Result<Status> {
    let reads_response_files = plan.workload.driver == Driver::Clang;
    let mut runner = Runner::default();
    let inputs = Inputs::make(plan, &mut runner)?;

    for arguments in &plan.steps.earlier_runs {
        let expanded = || inputs.name_in(arguments.clone());
        let run = Run {
            program: compiler,
            arguments: &expanded(),
            expanded: reads_response_files.then_some(&expanded),
        };
        let (status, _) = runner.run(&run, Output::Shown)?;
        if !status.is_success() {
            return Ok(status);
        }
    }

    let expanded = || -> Vec<BString> { inputs.name_in(plan.arguments.expanded()) };
    let main_run = Run {
        program: compiler,
        arguments: &inputs.name_in(plan.arguments.compact()),
        expanded: reads_response_files.then_some(&expanded),
    };
    let Some(probe) = &plan.steps.cache_probe else {
        return runner.run_last(&main_run);
    };
    let (status, _) = runner.run(&main_run, Output::Shown)?;
    if status.is_success() {
        ccache::append_mark(machine, compiler, plan, probe)?;
    }
    Ok(status)
}
