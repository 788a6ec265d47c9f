//! One command, with the install that was found for it.

use crate::machine::Machine;

/// All that is known without starting a process.
pub(crate) struct Detected<'a, Call, Install> {
    pub machine: &'a dyn Machine,
    pub call: Call,
    pub install: Install,
}

impl<'a, Call, Install> Detected<'a, Call, Install> {
    pub(super) fn new(machine: &'a dyn Machine, call: Call, install: Install) -> Self {
        Self {
            machine,
            call,
            install,
        }
    }

    pub(crate) fn unpack(&self) -> (&'a dyn Machine, &Call, &Install) {
        (self.machine, &self.call, &self.install)
    }
}
