//! Picks the backend. That comes before parsing, since each has its own options.

use bstr::BString;

use super::amd::{self, Amd};
use super::compiler_cache::caller::without_sccaches_language;
use super::interface::{Backend, Platform};
use super::invoked_as::InvokedAs;
use super::launcher;
use super::nvidia::{self, Nvidia};
use crate::base::{Diagnostic, Result};
use crate::cmdline::Arg;
use crate::machine::{Machine, Probe, vars};
use crate::plan::Plan;

/// The platform when `HIP_PLATFORM` is unset. It is never guessed from what is installed.
pub(crate) static DEFAULT_PLATFORM: &Platform = &amd::PLATFORM;

/// A command, as the backend that `HIP_PLATFORM` names has read it.
pub(crate) enum Command {
    Amd(Box<amd::invocation::Invocation>),
    Nvidia(Box<nvidia::invocation::Invocation>),
}

impl Command {
    pub(crate) fn parse(
        machine: &dyn Machine,
        invoked_as: InvokedAs,
        typed: &[BString],
    ) -> Result<Self> {
        let typed = &without_sccaches_language(machine, typed);
        let name = machine.settings().hip_platform.as_ref();
        match name.map(|name| name.as_slice()) {
            None | Some(b"amd" | b"hcc") => {
                Ok(Self::Amd(Amd::parse(machine, invoked_as, typed)?.into()))
            }
            Some(b"nvidia" | b"nvcc") => Ok(Self::Nvidia(
                Nvidia::parse(machine, invoked_as, typed)?.into(),
            )),
            Some(name) => {
                let name = BString::from(name);
                let message =
                    format!("HIP_PLATFORM={name} is not supported: it must be 'amd' or 'nvidia'");
                let unset = machine.os().unset_command(vars::HIP_PLATFORM);
                Err(Diagnostic::new(message)
                    .fix(format!("{unset}, or use that platform's own hipcc")))
            }
        }
    }

    /// A `hipcc` with no arguments.
    pub(crate) fn bare(machine: &dyn Machine) -> Result<Self> {
        Self::parse(machine, InvokedAs::Hipcc, &[])
    }

    pub(crate) fn platform(&self) -> &'static Platform {
        match self {
            Self::Amd(_) => &amd::PLATFORM,
            Self::Nvidia(_) => &nvidia::PLATFORM,
        }
    }

    pub(crate) fn args(&self) -> &[Arg] {
        match self {
            Self::Amd(call) => &call.args,
            Self::Nvidia(call) => &call.args,
        }
    }

    /// Finds its install.
    pub(crate) fn backend(self, machine: &dyn Machine) -> Result<Box<dyn Backend + '_>> {
        Ok(match self {
            Self::Amd(call) => Box::new(Amd::detect(machine, *call)?),
            Self::Nvidia(call) => Box::new(Nvidia::detect(machine, *call)?),
        })
    }
}

pub(crate) fn plan(
    machine: &dyn Machine,
    probe: &dyn Probe,
    backend: &dyn Backend,
) -> Result<Plan> {
    let plan = backend.plan(probe)?;
    let launcher = launcher::find(machine)?;
    Ok(Plan { launcher, ..plan })
}
