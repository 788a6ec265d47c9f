//! `hipcc` and `hipcxx`: the pipeline from typed words to a running compiler.

pub mod amd;
mod answers;
pub mod help;
pub mod nvidia;
mod trace;

use bstr::BString;

use super::log_file;
use crate::backend::amd::Amd;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::Nvidia;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::fast::strategy::Strategy;
use crate::plan::Plan;
use crate::plan::vendor::Vendor;
use crate::process::capture::RealProbe;
use crate::process::program::check_for_loop;
use crate::process::streams::{print, print_error};
use crate::{execute, fast};
use answers::{Answered, Answers};

pub fn run(machine: &dyn Machine, invoked_as: InvokedAs, typed: &[BString]) -> Result<i32> {
    if typed.is_empty() && invoked_as == InvokedAs::Hipcc {
        print("No Arguments passed, exiting ...\n")?;
        return Ok(0);
    }
    log_file::start(machine.settings());
    match Vendor::choose(machine)? {
        Vendor::Amd => compile::<Amd>(machine, invoked_as, typed),
        Vendor::Nvidia => compile::<Nvidia>(machine, invoked_as, typed),
    }
}

fn compile<B: Answers>(
    machine: &dyn Machine,
    invoked_as: InvokedAs,
    typed: &[BString],
) -> Result<i32> {
    let probe = RealProbe(machine.settings());
    let call = B::parse(machine, invoked_as, typed)?;
    B::offer_help(&call)?;

    let (call, install) = B::detect(machine, call)?;
    check_for_loop(machine, B::compiler(&install))?;
    if B::answer(machine, &probe, &call, &install)? == Answered::Fully {
        return Ok(0);
    }

    let facts = B::facts(machine, &probe, &call, &install);
    let (plan, _) = Plan::make::<B>(machine, &call, &install, &facts)?;
    let strategy = Strategy::choose(machine, &plan)?;

    for warning in &plan.warnings {
        print_error(warning.render(invoked_as.name(), "warning"));
    }
    B::announce(machine, &call, &install, &plan, typed)?;
    match fast::run(machine, &plan, &strategy)? {
        Some(code) => Ok(code),
        None => execute::run(machine, &plan),
    }
}
