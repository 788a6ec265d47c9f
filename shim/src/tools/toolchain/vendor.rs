//! Picks the toolchain of a command's backend. No tool names a vendor but through this file.

use super::inventory::Inventory;
use super::{Conventions, Toolchain, amd, nvidia};
use crate::backend;
use crate::backend::amd::Amd;
use crate::backend::install::Request;
use crate::backend::nvidia::Nvidia;
use crate::backend::vendor::Command;
use crate::base::Result;
use crate::machine::Machine;

pub(crate) static CONVENTIONS: [&Conventions; 2] = [&amd::CONVENTIONS, &nvidia::CONVENTIONS];

/// Separate from [`Command::backend`], so that the compilers' binaries link no code of the tools.
impl Command {
    pub(crate) fn toolchain(self, machine: &dyn Machine) -> Result<Box<dyn Toolchain + '_>> {
        Ok(match self {
            Self::Amd(call) => Box::new(Amd::detect(machine, *call)?),
            Self::Nvidia(call) => Box::new(Nvidia::detect(machine, *call)?),
        })
    }

    /// The parts of an install that the command and the settings name.
    pub(crate) fn request(&self, machine: &dyn Machine) -> Result<Request> {
        match self {
            Self::Amd(call) => backend::amd::install::request::read(machine, call),
            Self::Nvidia(call) => backend::nvidia::install::request(machine, call),
        }
    }

    /// Like `toolchain`, but for the install that `request` names.
    pub(crate) fn toolchain_for(
        self,
        machine: &dyn Machine,
        request: Request,
    ) -> Result<Box<dyn Toolchain + '_>> {
        Ok(match self {
            Self::Amd(call) => Box::new(Amd::with_parts(machine, *call, request)?),
            Self::Nvidia(call) => Box::new(Nvidia::with_parts(machine, *call, request)?),
        })
    }

    /// Every install that the command could use. Succeeds even if no install is usable.
    pub(crate) fn inventory(self, machine: &dyn Machine) -> Result<Inventory> {
        match self {
            Self::Amd(call) => amd::inventory::gather(machine, *call),
            Self::Nvidia(call) => nvidia::inventory::gather(machine, &call),
        }
    }

    pub(crate) fn conventions(&self) -> &'static Conventions {
        match self {
            Self::Amd(_) => &amd::CONVENTIONS,
            Self::Nvidia(_) => &nvidia::CONVENTIONS,
        }
    }
}

/// The toolchain of a `hipcc` with no path flags.
pub(crate) fn default_toolchain(machine: &dyn Machine) -> Result<Box<dyn Toolchain + '_>> {
    Command::bare(machine)?.toolchain(machine)
}

/// The platform that has these parts.
pub(crate) fn platform_of(parts: &Request) -> &'static str {
    match parts.toolkit {
        Some(_) => backend::nvidia::PLATFORM.name,
        None => backend::amd::PLATFORM.name,
    }
}
