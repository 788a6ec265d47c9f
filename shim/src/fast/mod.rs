//! The opt-in speed-ups, for which we take the place of clang's driver and run its jobs.
//!
//! Whatever goes wrong with that, the plain command runs instead. The reason is a [`Fallback`],
//! which is logged and counted.
#![cfg_attr(windows, allow(unused_variables))]

pub mod fallback;
#[cfg(unix)]
mod jobs;
#[cfg(unix)]
pub mod journal;
pub mod speedups;

use crate::backend::plan::Plan;
use crate::base::{Machine, Result};
use crate::execute;
use fallback::Fallback;
use speedups::Speedups;

/// Gives the exit code, unless the compiler replaces this process.
pub fn run(machine: &dyn Machine, plan: &Plan, speedups: &Speedups) -> Result<i32> {
    #[cfg(unix)]
    {
        let journal = journal::Journal::of(speedups);
        let outcome =
            check(speedups).and_then(|()| jobs::compile(machine, plan, speedups, &journal));
        if let Err(why) = &outcome {
            journal.command_fell_back(why);
        }
        if let Some(fallback) = journal.first_fallback().filter(|_| speedups.is_strict) {
            return Err(fallback.clone().note("HIPSHIM_STRICT makes that an error"));
        }
        if let Ok(code) = outcome {
            return Ok(code);
        }
    }
    execute::run(machine, plan)
}

/// Asks clang for its jobs, but runs none. Gives what keeps some pass from using the cache, and fails
/// with why the command takes the plain path.
pub fn preview(
    machine: &dyn Machine,
    plan: &Plan,
    speedups: &Speedups,
) -> Result<Option<Fallback>, Fallback> {
    check(speedups)?;
    #[cfg(unix)]
    return jobs::preview(machine, plan, speedups);
    #[cfg(windows)]
    Ok(None)
}

fn check(speedups: &Speedups) -> Result<(), Fallback> {
    speedups.obstacle.clone().map_or(Ok(()), Err)
}
