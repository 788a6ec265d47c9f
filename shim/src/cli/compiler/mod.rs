//! `hipcc` and `hipcxx`: the pipeline from typed words to a running compiler.

mod answers;

use bstr::BString;

use super::log_file;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::vendor::{self, Command};
use crate::base::Result;
use crate::clang::opt;
use crate::cmdline::Query;
use crate::fast;
use crate::fast::speedups::Speedups;
use crate::machine::Machine;
use crate::process::capture::RealProbe;
use crate::process::program::check_for_loop;
use crate::process::streams::{print, print_error};
use crate::run::plain;
use crate::tools::inspect::link_audit;
use answers::Answered;

pub(crate) fn run(machine: &dyn Machine, invoked_as: InvokedAs, typed: &[BString]) -> Result<i32> {
    if typed.is_empty() && invoked_as == InvokedAs::Hipcc {
        print("No Arguments passed, exiting ...\n")?;
        return Ok(0);
    }
    log_file::start(machine.settings());
    let probe = &RealProbe(machine.settings());

    let command = Command::parse(machine, invoked_as, typed)?;
    if command.args().has(opt::help) {
        print(answers::help(command.platform(), invoked_as))?;
    }

    let backend = &*command.backend(machine)?;
    check_for_loop(machine, backend.compiler().ok())?;
    if answers::answer(probe, backend)? == Answered::Fully {
        return Ok(0);
    }

    let plan = vendor::plan(machine, probe, backend)?;
    let speedups = Speedups::for_plan(machine, &plan)?;
    for warning in &plan.warnings {
        print_error(warning.render(invoked_as.name(), "warning"));
    }
    if invoked_as == InvokedAs::Hipcc {
        answers::announce(machine, backend, &plan, typed)?;
    }

    let code = match speedups {
        Some(speedups) => fast::run(machine, &plan, &speedups)?,
        None => plain::run(machine, &plan, None)?,
    };
    if code != 0 {
        return Ok(code);
    }
    if let Some(audit) = &plan.steps.link_audit {
        link_audit::carry_out(machine, audit)?;
    }
    if let Some(warning) = plain::kernel_warning::if_due(&plan) {
        print_error(warning.render(invoked_as.name(), "warning"));
    }
    Ok(0)
}
