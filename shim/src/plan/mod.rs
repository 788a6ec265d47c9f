//! Picks the backend, and has it plan a command.

pub mod vendor;

use crate::backend::interface::Backend;
use crate::backend::launcher;
use crate::backend::plan::Plan;
use crate::base::Result;
use crate::machine::{Machine, Probe};

pub fn make(machine: &dyn Machine, probe: &dyn Probe, backend: &dyn Backend) -> Result<Plan> {
    let plan = backend.plan(probe)?;
    let launcher = launcher::find(machine)?;
    Ok(Plan { launcher, ..plan })
}
