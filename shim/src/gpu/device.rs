//! One GPU of this machine.

use super::target::Target;
use crate::machine::Machine;

/// As the driver or a tool describes it.
pub(crate) struct Device {
    pub hardware: Target,
    /// Its number in the kernel's topology, where CPUs count too.
    pub node: Option<u32>,
    pub has_sramecc_on: Option<bool>,
}

impl Device {
    pub(crate) fn of(hardware: Target) -> Self {
        Self {
            hardware,
            node: None,
            has_sramecc_on: None,
        }
    }

    pub(crate) fn seen_as(self, machine: &dyn Machine) -> Target {
        self.pretended(machine).unwrap_or(self.hardware)
    }

    /// The GPU that `HSA_OVERRIDE_GFX_VERSION` makes the runtime see. The runtime then loads only
    /// that GPU's code.
    pub(crate) fn pretended(&self, machine: &dyn Machine) -> Option<Target> {
        let version = machine.gfx_override(self.node);
        version.map(Target::from_version)
    }
}
