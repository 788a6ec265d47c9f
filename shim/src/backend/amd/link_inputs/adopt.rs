//! Turns a link into one of device code, if its inputs call for that.

use super::check::Link;
use super::conflicts::{check_not_turned_off, check_single_device_link};
use super::expose::expose;
use super::scan;
use crate::backend::amd::gpu::defaults::Defaults;
use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::base::Result;
use crate::clang::capabilities::Capabilities;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::Query;
use crate::fatbin::contents::Driver;
use crate::machine::Machine;

pub(crate) fn adopt(machine: &dyn Machine, call: &mut Invocation, install: &Install) -> Result<()> {
    let Ok(clang) = &install.clang else {
        return Ok(());
    };
    if call.phase() != Phase::Link || call.rules_out_hip_link() {
        return Ok(());
    }
    let line = scan::link_line(machine, call, install);
    call.link_inputs = scan::read(machine, call, &line);
    check_single_device_link(machine, call)?;
    if !wants_device_link(call) {
        let left_out = std::mem::take(&mut call.link_inputs.rdc_objects);
        check_not_turned_off(call, &clang.capabilities, &left_out)?;
    }
    if call.link_inputs.rdc_objects.is_empty() {
        return Ok(());
    }
    if may_pass_over(call)
        && let Err(misfit) = check(machine, call, &clang.capabilities)
    {
        call.link_inputs.rdc_objects.clear();
        call.link_inputs.passed_over = Some(misfit);
        return Ok(());
    }
    call.summary.is_relocatable = true;
    expose(call, &line)
}

/// Without `-fgpu-rdc`, a partial link or an archive may well be meant to stay relocatable. But the
/// old driver cannot read its own sections once a partial link has concatenated several of them.
fn wants_device_link(call: &Invocation) -> bool {
    let rdc_objects = call.link_inputs.rdc_objects.iter();
    let by_default = if call.summary.is_partial_link {
        rdc_objects
            .filter(|rdc_object| rdc_object.driver == Driver::Old)
            .count()
            > 1
    } else {
        !call.seen().has(opt::emit_static_lib)
    };
    call.seen()
        .switch(opt::fgpu_rdc, opt::fno_gpu_rdc)
        .unwrap_or(by_default)
}

/// Whether archives that do not fit the link may be skipped, since the program may not need them. If it does,
/// an old driver's object fails the link with an undefined symbol. A new driver's would not.
fn may_pass_over(call: &Invocation) -> bool {
    let inputs = &call.link_inputs;
    !call.summary.is_relocatable
        && !inputs.has_objects()
        && !inputs.has_archive_of(Driver::New)
        && inputs.first_unreadable().is_none()
}

fn check(machine: &dyn Machine, call: &Invocation, clang: &Capabilities) -> Result<()> {
    let selection = Selection::choose(machine.settings(), call, clang, &Defaults::default());
    // The GPUs that `native` stands for are not known yet.
    if selection.has_unresolved_native() {
        return Ok(());
    }
    Link::new(machine.settings(), call, &selection, clang).check()
}
