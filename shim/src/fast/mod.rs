//! The opt-in speed-ups, for which we take the place of clang's driver and run its jobs.
//!
//! Whatever goes wrong with that, the plain command runs instead. The reason is a [`Fallback`],
//! which is logged and counted.

pub mod fallback;
#[cfg(unix)]
mod jobs;
#[cfg(unix)]
pub mod journal;
pub mod strategy;

use crate::backend::plan::Plan;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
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

/// Gives the exit code, or `None` when the plain command is still to be run.
#[cfg(windows)]
pub fn run(_: &dyn Machine, _: &Plan, _: &Strategy) -> Result<Option<i32>> {
    Ok(None)
}

/// Gives the exit code, or `None` when the plain command is still to be run.
#[cfg(unix)]
pub fn run(machine: &dyn Machine, plan: &Plan, strategy: &Strategy) -> Result<Option<i32>> {
    let Some(speedups) = strategy.speedups() else {
        return Ok(None);
    };
    let journal = journal::Journal::of(speedups);
    let outcome = match strategy {
        Strategy::Declined(_, why) => Err(why.clone()),
        _ => jobs::compile(machine, plan, speedups, &journal),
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
        Strategy::Split(speedups) => jobs::preview(machine, plan, speedups),
        _ => Ok(None),
    };
    Preview {
        plain_because: outcome.clone().err(),
        uncached_because: outcome.unwrap_or_default(),
    }
}
