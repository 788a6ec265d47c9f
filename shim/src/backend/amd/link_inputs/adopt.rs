//! Turns a link into one of device code, if its inputs call for that.

use super::check::Link;
use super::{LinkInputs, scan};
use crate::backend::amd::gpu::defaults::Defaults;
use crate::backend::amd::gpu::flags;
use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::clang::capabilities::Capabilities;

pub fn adopt(machine: &dyn Machine, call: &mut Invocation, clang: &Capabilities) {
    call.link_inputs = scan::read(machine, call);
    if call.link_inputs.holders.is_empty() || call.summary.is_relocatable {
        return;
    }
    // Archives that do not fit may not be needed. If they are, the linker will miss their symbols.
    if !call.link_inputs.has_objects()
        && call.link_inputs.first_unreadable().is_none()
        && let Err(misfit) = check(machine, call, clang)
    {
        call.link_inputs = LinkInputs {
            linked_size: call.link_inputs.linked_size,
            passed_over: Some(misfit),
            ..LinkInputs::default()
        };
        return;
    }
    call.summary.is_relocatable = true;
}

fn check(machine: &dyn Machine, call: &Invocation, clang: &Capabilities) -> Result<()> {
    let selection = Selection::choose(machine.settings(), call, clang, &Defaults::default());
    // Which GPUs those are is not known yet.
    if selection.has_unresolved_native() {
        return Ok(());
    }
    let link = Link {
        call,
        inputs: &call.link_inputs,
        selection: &selection,
        clang,
        has_named_targets: flags::users_choice(machine.settings(), call).is_some(),
    };
    link.check()
}
