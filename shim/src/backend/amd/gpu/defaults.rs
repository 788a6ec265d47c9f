//! What the machine and the install say about targets. Gathered only if the command leaves its targets open.

use super::{discovery, flags};
use crate::backend::amd::detected::Amd;
use crate::backend::target_list::TargetList;
use crate::base::Diagnostic;
use crate::gpu::target::Target;
use crate::machine::Probe;

/// The targets for a command that names none, and for `native`.
#[derive(Default)]
pub(crate) struct Defaults {
    pub list: Option<TargetList>,
    pub gpus: Vec<Target>,
    /// Why the search for GPUs failed, so that `gpus` may lack one.
    pub failure: Option<Diagnostic>,
}

impl Defaults {
    pub(crate) fn gather(amd: &Amd, probe: &dyn Probe) -> Self {
        let (machine, call, install) = amd.unpack();
        let mut defaults = Self::default();
        let inputs = &call.link_inputs;
        let is_set_by_inputs =
            inputs.has_objects() || (!inputs.rdc_objects.is_empty() && !call.compiles_hip());
        let is_open = flags::users_choice(machine.settings(), call).is_none() && !is_set_by_inputs;
        if is_open {
            defaults.list = TargetList::find(machine, install.root().ok());
        }
        if (is_open && defaults.listed().is_none())
            || flags::asks_for_native(machine.settings(), call)
        {
            match discovery::search(machine, probe, install) {
                Ok(gpus) => defaults.gpus = gpus,
                Err(failure) => defaults.failure = Some(failure),
            }
        }
        defaults
    }

    /// The list, if it names any target.
    pub(super) fn listed(&self) -> Option<&TargetList> {
        self.list.as_ref().filter(|list| !list.targets.is_empty())
    }
}
