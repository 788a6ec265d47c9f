//! Picks the backend. That comes before parsing, since each has its own options.
//!
//! Nothing above this file names a vendor.

use bstr::BString;

use crate::backend::amd::{self, Amd};
use crate::backend::install::Request;
use crate::backend::interface::{Backend, Platform};
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::{self, Nvidia};
use crate::backend::toolchain::Toolchain;
use crate::backend::toolchain::inventory::Inventory;
use crate::base::{Diagnostic, Result};
use crate::cmdline::Arg;
use crate::machine::{Machine, vars};

/// It is never guessed from what is installed.
pub static DEFAULT_PLATFORM: &Platform = &amd::PLATFORM;
pub static PLATFORMS: [&Platform; 2] = [&amd::PLATFORM, &nvidia::PLATFORM];

/// A command, as the backend that `HIP_PLATFORM` names has read it.
pub enum Command {
    Amd(Box<amd::invocation::Invocation>),
    Nvidia(Box<nvidia::invocation::Invocation>),
}

impl Command {
    pub fn parse(machine: &dyn Machine, invoked_as: InvokedAs, typed: &[BString]) -> Result<Self> {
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
    pub fn bare(machine: &dyn Machine) -> Result<Self> {
        Self::parse(machine, InvokedAs::Hipcc, &[])
    }

    pub fn platform(&self) -> &'static Platform {
        match self {
            Self::Amd(_) => &amd::PLATFORM,
            Self::Nvidia(_) => &nvidia::PLATFORM,
        }
    }

    pub fn args(&self) -> &[Arg] {
        match self {
            Self::Amd(call) => &call.args,
            Self::Nvidia(call) => &call.args,
        }
    }

    /// Finds its install. This is apart from [`Self::toolchain`], so that a compiler holds no tool's code.
    pub fn backend(self, machine: &dyn Machine) -> Result<Box<dyn Backend + '_>> {
        Ok(match self {
            Self::Amd(call) => Box::new(Amd::detect(machine, *call)?),
            Self::Nvidia(call) => Box::new(Nvidia::detect(machine, *call)?),
        })
    }

    pub fn toolchain(self, machine: &dyn Machine) -> Result<Box<dyn Toolchain + '_>> {
        Ok(match self {
            Self::Amd(call) => Box::new(Amd::detect(machine, *call)?),
            Self::Nvidia(call) => Box::new(Nvidia::detect(machine, *call)?),
        })
    }

    /// The parts of an install that it and the settings name.
    pub fn request(&self, machine: &dyn Machine) -> Result<Request> {
        match self {
            Self::Amd(call) => amd::install::request::read(machine, call),
            Self::Nvidia(call) => nvidia::install::request(machine, call),
        }
    }

    /// With the install that these parts lead to, in the place of its own.
    pub fn toolchain_for(
        self,
        machine: &dyn Machine,
        request: Request,
    ) -> Result<Box<dyn Toolchain + '_>> {
        Ok(match self {
            Self::Amd(call) => Box::new(Amd::with_parts(machine, *call, request)?),
            Self::Nvidia(call) => Box::new(Nvidia::with_parts(machine, *call, request)?),
        })
    }

    /// Every install that it could use. That needs none to be usable.
    pub fn inventory(self, machine: &dyn Machine) -> Result<Inventory> {
        match self {
            Self::Amd(call) => amd::toolchain::inventory::gather(machine, *call),
            Self::Nvidia(call) => nvidia::toolchain::inventory::gather(machine, &call),
        }
    }
}

/// That of a `hipcc` with no path flags.
pub fn default_toolchain(machine: &dyn Machine) -> Result<Box<dyn Toolchain + '_>> {
    Command::bare(machine)?.toolchain(machine)
}

/// The platform that has these parts.
pub fn platform_of(parts: &Request) -> &'static Platform {
    parts
        .cuda
        .as_ref()
        .map_or(&amd::PLATFORM, |_| &nvidia::PLATFORM)
}
