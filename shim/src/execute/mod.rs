//! Runs a plan: directly, or split into clang's jobs for the sake of the opt-in speed-ups.
//!
//! Whatever goes wrong with a split, the plain command runs instead. The reason is a
//! [`Fallback`], which is logged and counted.

mod cache_digest;
mod dependencies;
pub mod fallback;
mod inputs;
#[cfg(unix)]
pub mod journal;
#[cfg(unix)]
mod split;
mod steps;
pub mod strategy;

use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::plan::Plan;
use crate::process::program::Program;
use fallback::Fallback;
use strategy::Strategy;

/// What would become of the speed-ups, as far as can be told without compiling.
#[derive(Default)]
pub struct Preview {
    /// Why the command takes the plain path.
    pub plain_because: Option<Fallback>,
    /// What keeps some pass from using the cache.
    pub uncached_because: Option<Fallback>,
}

/// Returns the exit code, unless the compiler replaces this process.
#[cfg_attr(windows, allow(unused_variables))]
pub fn run(machine: &dyn Machine, plan: &Plan, strategy: &Strategy) -> Result<i32> {
    let compiler = compiler(machine, plan);
    #[cfg(unix)]
    if let Some(code) = run_with_speedups(machine, &compiler, plan, strategy)? {
        return Ok(code);
    }
    Ok(steps::carry_out(machine, &compiler, plan)?.into_code())
}

/// `None` when the plain command is still to be run.
#[cfg(unix)]
fn run_with_speedups(
    machine: &dyn Machine,
    compiler: &Program,
    plan: &Plan,
    strategy: &Strategy,
) -> Result<Option<i32>> {
    let Some(speedups) = strategy.speedups() else {
        return Ok(None);
    };
    let journal = journal::Journal::of(speedups);
    let outcome = match strategy {
        Strategy::Declined(_, why) => Err(why.clone()),
        _ => split::compile(machine, compiler, plan, speedups, &journal),
    };
    if let Err(why) = &outcome {
        journal.command_fell_back(why);
    }
    if let Some(fallback) = journal.first_fallback().filter(|_| speedups.is_strict) {
        return Err(fallback.clone().note("HIPSHIM_STRICT makes that an error"));
    }
    Ok(outcome.ok())
}

/// Asks clang for its jobs, but runs none.
#[cfg_attr(windows, allow(unused_variables))]
pub fn preview(machine: &dyn Machine, plan: &Plan, strategy: &Strategy) -> Preview {
    let outcome = match strategy {
        Strategy::Declined(_, why) => Err(why.clone()),
        #[cfg(unix)]
        Strategy::Split(speedups) => split::preview(&compiler(machine, plan), plan, speedups),
        _ => Ok(None),
    };
    Preview {
        plain_because: outcome.clone().err(),
        uncached_because: outcome.unwrap_or_default(),
    }
}

/// The plan's launcher and compiler, with its environment.
pub fn compiler(machine: &dyn Machine, plan: &Plan) -> Program {
    Program::new(
        machine.settings(),
        plan.programs(),
        plan.environment.clone(),
    )
}
