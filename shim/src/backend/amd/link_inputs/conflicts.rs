//! The links that would lose kernels whatever their targets are.

use super::RdcObject;
use crate::backend::amd::invocation::Invocation;
use crate::base::{Diagnostic, Path, Result};
use crate::clang::capabilities::Capabilities;
use crate::clang::opt;
use crate::cmdline::Query;
use crate::fatbin::contents::Driver;
use crate::machine::Machine;

/// Up to clang 18 every device link defines the same symbol, and the linker takes the first.
pub(super) fn check_single_device_link(machine: &dyn Machine, call: &Invocation) -> Result<()> {
    let inputs = &call.link_inputs;
    let Some(first) = inputs.old_products.first() else {
        return Ok(());
    };
    let is_another = |file: &&Path| !machine.same_file(file, first);
    let objects = inputs.rdc_objects.iter().filter(|it| it.is_object());
    let mut files = inputs.old_products.iter().chain(objects.map(|it| &it.file));
    let accepts_gaps = machine.settings().ignores_mismatch();
    let Some(other) = files.find(is_another).filter(|_| !accepts_gaps) else {
        return Ok(());
    };
    let message = format!("a program cannot hold the device code of both '{first}' and '{other}'");
    Err(Diagnostic::new(message)
        .note("the first had its own device link, and before clang 19 a program has room for one")
        .fix("make the libraries with ar, and link them all with hipcc"))
}

/// Without `-fgpu-rdc`, the new driver's objects link with no message and no device code.
/// `left_out` are no longer among the command's inputs.
pub(super) fn check_not_turned_off(
    call: &Invocation,
    clang: &Capabilities,
    left_out: &[RdcObject],
) -> Result<()> {
    let stays_relocatable = call.summary.is_partial_link || call.seen().has(opt::emit_static_lib);
    if stays_relocatable || call.uses_new_driver(clang) {
        return Ok(());
    }
    let is_lost = |it: &&RdcObject| it.driver == Driver::New && it.is_object();
    let Some(lost) = left_out.iter().find(is_lost) else {
        return Ok(());
    };
    let message = format!("a link with -fno-gpu-rdc would lose the kernels of {lost}");
    Err(Diagnostic::new(message).fix("leave that option off the link"))
}
