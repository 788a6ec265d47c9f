//! The pipeline's stages, for the tools that look at an install or a plan without running it.

use bstr::BString;

use crate::backend::amd::Amd;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::interface::Backend;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::{self, Nvidia};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::Sourced;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::fast::strategy::Strategy;
use crate::hip::root::Hip;
use crate::hip::version::Version;
use crate::plan::Plan;
use crate::plan::vendor::Vendor;

/// A command, and the install that it would use.
pub struct Detected<B: Backend = Amd> {
    pub call: B::Call,
    pub install: B::Install,
}

/// Everything that is known just before a command runs.
pub struct Planned<B: Backend = Amd> {
    pub plan: Plan,
    pub decisions: B::Decisions,
    pub strategy: Strategy,
}

/// The install of whichever vendor `HIP_PLATFORM` names.
pub enum AnyInstall {
    Amd(Box<Install>),
    Nvidia(Box<nvidia::install::Install>),
}

/// This and the next two are for what only exists for AMD.
pub fn parse(
    machine: &dyn Machine,
    invoked_as: InvokedAs,
    typed: &[BString],
) -> Result<Invocation> {
    require_amd(machine)?;
    Amd::parse(machine, invoked_as, typed)
}

pub fn detect(machine: &dyn Machine, invoked_as: InvokedAs, typed: &[BString]) -> Result<Detected> {
    require_amd(machine)?;
    Detected::of(machine, invoked_as, typed)
}

/// The install that a `hipcc` with no path flags would use.
pub fn default_install(machine: &dyn Machine) -> Result<Install> {
    Ok(detect(machine, InvokedAs::Hipcc, &[])?.install)
}

fn require_amd(machine: &dyn Machine) -> Result<()> {
    match Vendor::choose(machine)? {
        Vendor::Amd => Ok(()),
        Vendor::Nvidia => Err(only_for_amd()),
    }
}

pub fn only_for_amd() -> Diagnostic {
    Diagnostic::new("this command only knows builds with clang, and HIP_PLATFORM is nvidia")
}

impl<B: Backend> Detected<B> {
    pub fn of(machine: &dyn Machine, invoked_as: InvokedAs, typed: &[BString]) -> Result<Self> {
        let (call, install) = B::detect(machine, B::parse(machine, invoked_as, typed)?)?;
        Ok(Self { call, install })
    }

    pub fn plan(&self, machine: &dyn Machine, probe: &dyn Probe) -> Result<Planned<B>> {
        let facts = B::facts(machine, probe, &self.call, &self.install);
        let (plan, decisions) = Plan::make::<B>(machine, &self.call, &self.install, &facts)?;
        let strategy = Strategy::choose(machine, &plan)?;
        Ok(Planned {
            plan,
            decisions,
            strategy,
        })
    }
}

impl AnyInstall {
    /// The one that a `hipcc` with no path flags would use.
    pub fn by_default(machine: &dyn Machine) -> Result<Self> {
        Ok(match Vendor::choose(machine)? {
            Vendor::Amd => Self::Amd(default_install(machine)?.into()),
            Vendor::Nvidia => {
                let detected = Detected::<Nvidia>::of(machine, InvokedAs::Hipcc, &[])?;
                Self::Nvidia(detected.install.into())
            }
        })
    }

    pub fn vendor(&self) -> Vendor {
        match self {
            Self::Amd(_) => Vendor::Amd,
            Self::Nvidia(_) => Vendor::Nvidia,
        }
    }

    pub fn root(&self) -> Result<&Sourced> {
        match self {
            Self::Amd(install) => install.root(),
            Self::Nvidia(install) => install.root(),
        }
    }

    pub fn hip(&self) -> Result<&Hip> {
        match self {
            Self::Amd(install) => install.hip(),
            Self::Nvidia(install) => install.hip(),
        }
    }

    /// The real one: clang or nvcc.
    pub fn compiler(&self) -> Result<&Path> {
        Ok(match self {
            Self::Amd(install) => &install.clang()?.program.path,
            Self::Nvidia(install) => &install.cuda()?.nvcc,
        })
    }

    pub fn version(&self) -> Option<&Version> {
        match self {
            Self::Amd(install) => install.version(),
            Self::Nvidia(install) => install.version(),
        }
    }
}
