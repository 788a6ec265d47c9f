//! Gives a link the flags that its relocatable device code needs.

use super::context::Context;
use crate::backend::amd::link_inputs::check::{Link, flag_of};
use crate::base::Result;
use crate::clang::opt;
use crate::clang::table::quietly;
use crate::cmdline::{Edit, Place, Query};
use crate::fatbin::contents::Driver;

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let (Some(selection), Some(rdc_object)) = (context.targets, call.link_inputs.leading().next())
    else {
        return Ok(Vec::new());
    };
    let clang = &context.clang.capabilities;
    Link::new(context.machine.settings(), call, selection, clang).check()?;

    let mut edits = Vec::new();
    if !call.seen().has(opt::fgpu_rdc) {
        let why = format!("{rdc_object} holds relocatable device code");
        edits.push(Place::Front.repair(["-fgpu-rdc"], why));
    }
    let may_be_default = rdc_object.driver == Driver::Old && !clang.defaults_to_new_driver;
    let has_choice = clang.has_old_driver;
    if has_choice && call.chosen_driver().is_none() && !may_be_default {
        let why = format!("{rdc_object} was compiled that way");
        edits.push(Place::Front.repair([flag_of(rdc_object.driver)], why));
    }
    if call.link_inputs.has_archive_of(Driver::Old) && !clang.links_whole_device_archives {
        let why = "this clang would drop an archive's kernels that no device code refers to";
        // Clang passes the option on, and yet reports it as unused.
        let words = quietly(["-Xoffload-linker", "--whole-archive"]);
        edits.push(Place::Front.repair(words, why));
    }
    for file in &call.link_inputs.exposed {
        let why = format!("'{file}' is named as an input, or clang might miss its device code");
        edits.push(Place::Front.note(why));
    }
    Ok(edits)
}
