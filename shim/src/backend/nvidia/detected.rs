//! One command for `HIP_PLATFORM=nvidia`, with the install that was found for it.

use super::install::Install;
use super::invocation::Invocation;
use crate::machine::Machine;

/// All that is known without starting a process.
pub struct Nvidia<'a> {
    pub machine: &'a dyn Machine,
    pub call: Invocation,
    pub install: Install,
}

impl<'a> Nvidia<'a> {
    pub fn new(machine: &'a dyn Machine, call: Invocation, install: Install) -> Self {
        Self {
            machine,
            call,
            install,
        }
    }

    pub fn unpack(&self) -> (&'a dyn Machine, &Invocation, &Install) {
        (self.machine, &self.call, &self.install)
    }
}
