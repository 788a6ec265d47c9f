//! Picks the backend. That comes before parsing, since each has its own options.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::vars;

/// The maker of the GPUs, which `HIP_PLATFORM` names. It is never guessed from what is installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Amd,
    Nvidia,
}

impl Vendor {
    pub fn choose(machine: &dyn Machine) -> Result<Self> {
        match &machine.settings().hip_platform {
            None => Ok(Self::Amd),
            Some(name) if name == "amd" || name == "hcc" => Ok(Self::Amd),
            Some(name) if name == "nvidia" || name == "nvcc" => Ok(Self::Nvidia),
            Some(name) => {
                let message =
                    format!("HIP_PLATFORM={name} is not supported: it must be 'amd' or 'nvidia'");
                let unset = machine.os().unset_command(vars::HIP_PLATFORM);
                Err(Diagnostic::new(message)
                    .fix(format!("{unset}, or use that platform's own hipcc")))
            }
        }
    }

    /// As `HIP_PLATFORM` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Amd => "amd",
            Self::Nvidia => "nvidia",
        }
    }

    /// HIP's names for the compiler and the runtime.
    pub fn compiler_and_runtime(self) -> (&'static str, &'static str) {
        match self {
            Self::Amd => ("clang", "rocclr"),
            Self::Nvidia => ("nvcc", "cuda"),
        }
    }
}
