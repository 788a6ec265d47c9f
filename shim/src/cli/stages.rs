//! The pipeline's stages, for the tools that look at an install or a plan without running it.
//!
//! The tools know AMD's installs alone. A second vendor makes the `match` here fail to compile.

use bstr::BString;

use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::amd::{Amd, Decisions};
use crate::backend::interface::Backend;
use crate::backend::persona::Persona;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::probe::Probe;
use crate::execute::strategy::Strategy;
use crate::plan::Plan;
use crate::plan::vendor::Vendor;

/// A command, and the install that it would use.
pub struct Detected {
    pub call: Invocation,
    pub install: Install,
}

/// Everything that is known just before a command runs.
pub struct Planned {
    pub plan: Plan,
    pub decisions: Decisions,
    pub strategy: Strategy,
}

pub fn parse(machine: &dyn Machine, persona: Persona, typed: &[BString]) -> Result<Invocation> {
    match Vendor::choose(machine)? {
        Vendor::Amd => Amd::parse(machine, persona, typed),
    }
}

pub fn detect(machine: &dyn Machine, persona: Persona, typed: &[BString]) -> Result<Detected> {
    let call = parse(machine, persona, typed)?;
    let (call, install) = Amd::detect(machine, call)?;
    Ok(Detected { call, install })
}

/// The install that a `hipcc` with no path flags would use.
pub fn default_install(machine: &dyn Machine) -> Result<Install> {
    Ok(detect(machine, Persona::Hipcc, &[])?.install)
}

impl Detected {
    pub fn plan(&self, machine: &dyn Machine, probe: &dyn Probe) -> Result<Planned> {
        let survey = Amd::survey(machine, probe, &self.call, &self.install);
        let (plan, decisions) = Plan::make::<Amd>(machine, &self.call, &self.install, &survey)?;
        let strategy = Strategy::choose(machine, &plan)?;
        Ok(Planned {
            plan,
            decisions,
            strategy,
        })
    }
}
