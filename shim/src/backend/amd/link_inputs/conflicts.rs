//! The links that would lose kernels whatever their targets are.

use crate::backend::amd::invocation::Invocation;
use crate::base::{Diagnostic, Machine, Path, Result};
use crate::clang::capabilities::Capabilities;
use crate::clang::opt;
use crate::cmdline::Query;
use crate::fatbin::contents::Driver;

/// Up to clang 18 every device link defines the same symbol, and the linker takes the first.
pub fn check_single_device_link(machine: &dyn Machine, call: &Invocation) -> Result<()> {
    let inputs = &call.link_inputs;
    let Some(first) = inputs.old_products.first() else {
        return Ok(());
    };
    let is_another = |file: &&Path| !machine.same_file(file, first);
    let objects = inputs.rdc_objects.iter().filter(|it| it.is_object());
    let mut files = inputs.old_products.iter().chain(objects.map(|it| &it.file));
    let accepts_gaps = machine.settings().warns_of_mismatch == Ok(false);
    let Some(other) = files.find(is_another).filter(|_| !accepts_gaps) else {
        return Ok(());
    };
    let message = format!("a program cannot hold the device code of both '{first}' and '{other}'");
    Err(Diagnostic::new(message)
        .note("the first had its own device link, and before clang 19 a program has room for one")
        .fix("make the libraries with ar, and link them all with hipcc"))
}

/// Without `-fgpu-rdc`, the new driver's objects link with no message and no device code.
pub fn check_not_turned_off(call: &Invocation, clang: &Capabilities) -> Result<()> {
    let stays_relocatable = call.summary.is_partial_link || call.seen().has(opt::emit_static_lib);
    let by_default = clang.defaults_to_new_driver;
    let uses_new_driver = call
        .chosen_driver()
        .map_or(by_default, |it| it == Driver::New);
    let mut rdc_objects = call.link_inputs.rdc_objects.iter();
    let lost = rdc_objects.find(|it| it.driver == Driver::New && it.is_object());
    let Some(lost) = lost.filter(|_| !stays_relocatable && !uses_new_driver) else {
        return Ok(());
    };
    let message = format!("a link with -fno-gpu-rdc would lose the kernels of {lost}");
    Err(Diagnostic::new(message).fix("leave that option off the link"))
}
