//! What the user's flags and variables say about the install. The first that is set wins.

use bstr::ByteSlice;

use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::{Origin, Sourced};
use crate::base::path::Path;
use crate::base::{text, vars};
use crate::cmdline::arg::Arg;
use crate::cmdline::parse::Persona;
use crate::cmdline::query::Query;
use crate::hip::version::Version;

#[derive(Clone, Default)]
pub struct Request {
    pub rocm: Option<Sourced>,
    pub hip: Option<Sourced>,
    pub library: Option<Sourced>,
    pub bitcode: Option<Sourced>,
    pub clang: Option<Sourced>,
    /// The folder under which the default places are looked for.
    pub sysroot: Option<Path>,
    /// From `--hip-version`, which overrides the version file.
    pub declared_version: Option<Version>,
    /// The leading numbers of the HIP version that `HIPSHIM_VERSION` asks for.
    pub wanted_version: Option<Vec<u64>>,
    pub warnings: Vec<Diagnostic>,
}

impl Request {
    pub fn from_environment(machine: &dyn Machine) -> Result<Self> {
        Self::read(machine, &Invocation::read(machine, Persona::Hipcc, &[])?)
    }

    pub fn read(machine: &dyn Machine, call: &Invocation) -> Result<Self> {
        let last = |name: &str| -> Option<&Arg> {
            call.args
                .last_of(&[name])
                .or_else(|| call.dormant.last_of(&[name]))
                .filter(|arg| !arg.value().is_empty())
        };
        let flag = |name: &'static str| {
            let arg = last(name)?;
            let origin = Origin::Flag(name.trim_end_matches('='), arg.source().clone());
            Some(Sourced {
                path: machine.path(arg.value()),
                origin,
            })
        };
        let variable = |name: &'static str| machine.path_variable(name);
        Ok(Self {
            rocm: flag("--rocm-path=").or_else(|| variable(vars::ROCM_PATH)),
            hip: flag("--hip-path=").or_else(|| variable(vars::HIP_PATH)),
            library: variable(vars::HIP_LIB_PATH),
            bitcode: flag("--rocm-device-lib-path=")
                .or_else(|| variable(vars::HIP_DEVICE_LIB_PATH))
                .or_else(|| variable(vars::DEVICE_LIB_PATH)),
            clang: variable(vars::HIP_CLANG_PATH),
            sysroot: flag("--sysroot=")
                .or_else(|| variable(vars::HIPSHIM_SYSROOT))
                .map(|root| root.path),
            declared_version: last("--hip-version=")
                .and_then(|arg| Version::parse_dotted(arg.value())),
            wanted_version: wanted_version(machine)?,
            warnings: check_platform(machine)?.into_iter().collect(),
        })
    }

    /// One of the system's own folders, such as `usr`.
    pub fn system(&self, machine: &dyn Machine, relative: &str) -> Path {
        self.sysroot
            .clone()
            .unwrap_or_else(|| machine.path("/"))
            .join(relative)
    }
}

fn wanted_version(machine: &dyn Machine) -> Result<Option<Vec<u64>>> {
    let Some(value) = machine.variable(vars::HIPSHIM_VERSION) else {
        return Ok(None);
    };
    let numbers: Option<Vec<u64>> = value.trim_ascii().split_str(".").map(text::parse).collect();
    numbers.map(Some).ok_or_else(|| {
        Diagnostic::new(format!(
            "HIPSHIM_VERSION is '{value}', which is not a version such as 6 or 6.2"
        ))
    })
}

/// Refuses another vendor's platform, and returns the warning for an outdated name.
fn check_platform(machine: &dyn Machine) -> Result<Option<Diagnostic>> {
    match machine.variable(vars::HIP_PLATFORM) {
        None => Ok(None),
        Some(name) if name == "amd" => Ok(None),
        Some(name) if name == "hcc" => Ok(Some(Diagnostic::new(
            "HIP_PLATFORM=hcc is deprecated; use HIP_PLATFORM=amd",
        ))),
        Some(name) => Err(Diagnostic::new(format!(
            "HIP_PLATFORM={name} is not supported: hipshim builds for AMD only"
        ))
        .fix(format!(
            "{}, or use that platform's own hipcc",
            machine.os().unset_command(vars::HIP_PLATFORM)
        ))),
    }
}
