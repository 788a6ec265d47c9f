//! The opt-in speed-ups, for which we take the place of clang's driver and run its jobs.
//!
//! Whatever goes wrong with that, the plain command runs instead. The reason is a [`Fallback`],
//! which is logged and counted.
#![cfg_attr(windows, allow(unused_variables))]

#[cfg(unix)]
mod jobs;
pub(crate) mod preview;
pub(crate) mod speedups;

use crate::base::{Diagnostic, Result};
#[cfg(unix)]
use crate::farm::distcc;
use crate::machine::Machine;
use crate::plan::Plan;
#[cfg(unix)]
use crate::process::streams::print_uncached;
use crate::run::fallback::Fallback;
#[cfg(unix)]
use crate::run::jobs::journal::Journal;
use crate::run::plain;
#[cfg(unix)]
pub(crate) use jobs::standby;
use preview::Preview;
use speedups::Speedups;

/// Gives the exit code, unless the compiler replaces this process.
pub(crate) fn run(machine: &dyn Machine, plan: &Plan, speedups: &Speedups) -> Result<i32> {
    #[cfg(unix)]
    {
        let journal = Journal::counting_in(speedups.store_for_counts());
        let outcome =
            check(speedups).and_then(|()| jobs::compile(machine, plan, speedups, &journal));
        if let Err(why) = &outcome {
            journal.command_fell_back(why);
        }
        if let Some(fallback) = journal.first_fallback().filter(|_| speedups.is_strict) {
            return Err(fallback.clone().note("HIPSHIM_STRICT makes that an error"));
        }
        if let Some(warning) = journal.nothing_sent() {
            print_uncached(
                machine.settings().uncached_errors,
                &warning.render("hipshim", "warning"),
            );
        }
        if let Ok(code) = outcome {
            return Ok(code);
        }
    }
    plain::run(machine, plan, speedups.recorder(machine))
}

/// Asks clang for its jobs, but runs none. Fails with why the command takes the plain path.
pub(crate) fn preview(
    machine: &dyn Machine,
    plan: &Plan,
    speedups: &Speedups,
) -> Result<Preview, Fallback> {
    check(speedups)?;
    #[cfg(unix)]
    return jobs::preview(machine, plan, speedups);
    #[cfg(windows)]
    Ok(Preview::default())
}

/// Compiles through the farm alone, and counts nothing. Fails unless every pass was done there.
pub(crate) fn try_farm(machine: &dyn Machine, plan: &Plan, speedups: &Speedups) -> Result<()> {
    let unsent = |why: Fallback| Diagnostic::new(format!("the farm does not apply: {why}"));
    check(speedups).map_err(unsent)?;
    #[cfg(unix)]
    {
        let journal = Journal::counting_in(None);
        let mut speedups = speedups.clone();
        speedups.farm = speedups.farm.as_ref().map(distcc::for_trial).transpose()?;
        let speedups = &speedups;
        jobs::compile(machine, plan, speedups, &journal).map_err(unsent)?;
        if let Some(failure) = journal.first_farm_failure() {
            let error = Diagnostic::new(format!("the farm did not compile the trial: {failure}"));
            return Err(error.fix(failure.fix().unwrap_or("unset HIPSHIM_FARM")));
        }
    }
    Ok(())
}

fn check(speedups: &Speedups) -> Result<(), Fallback> {
    speedups.obstacle.clone().map_or(Ok(()), Err)
}
