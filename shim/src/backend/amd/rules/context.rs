//! What a rule may look at.

use crate::backend::amd::device_code::DeviceCode;
use crate::backend::amd::facts::ProbedFacts;
use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::clang::program::Clang;
use crate::machine::Machine;

/// Everything that was read, found and decided before the rules run. It cannot start a process.
pub(crate) struct Context<'a> {
    pub machine: &'a dyn Machine,
    pub call: &'a Invocation,
    pub install: &'a Install,
    pub clang: &'a Clang,
    pub facts: &'a ProbedFacts,
    /// Present when the command generates device code.
    pub targets: Option<&'a Selection>,
    pub device_code: &'a DeviceCode,
}

impl Context<'_> {
    pub(crate) fn uses_new_driver(&self) -> bool {
        self.call.uses_new_driver(&self.clang.capabilities)
    }

    /// Whether a HIP source is read more than once. With `--offload`, only clang knows.
    pub(super) fn has_several_passes(&self) -> bool {
        let target_count = self.targets.map_or(0, |selection| selection.targets.len());
        self.call.builds_device() && (self.call.builds_host() || target_count != 1)
    }
}
