//! Gives a link the flags that its relocatable device code needs.

use bstr::BString;

use super::context::Context;
use crate::backend::amd::link_inputs::check::{Link, flag_of};
use crate::base::Result;
use crate::clang::opt;
use crate::clang::table::quietly;
use crate::cmdline::{Edit, Place, Query};
use crate::fatbin::contents::Driver;

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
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
        edits.push(Place::Front.put(["-fgpu-rdc"], why).repair());
    }
    let may_be_default = rdc_object.driver == Driver::Old && !clang.defaults_to_new_driver;
    let has_choice = clang.has_old_driver;
    if has_choice && call.chosen_driver().is_none() && !may_be_default {
        let why = format!("{rdc_object} was compiled that way");
        edits.push(Place::Front.put([flag_of(rdc_object.driver)], why).repair());
    }
    if call.link_inputs.has_archive_of(Driver::Old) && !clang.links_whole_device_archives {
        let why = "this clang would drop an archive's kernels that no device code refers to";
        // It passes the option on, and yet reports it as unused.
        let words = quietly(["-Xoffload-linker", "--whole-archive"]);
        edits.push(Place::Front.put(words, why).repair());
    }
    for file in &call.link_inputs.exposed {
        let why = format!("'{file}' is named as an input, or clang might miss its device code");
        edits.push(Place::Front.put::<BString>([], why).repair());
    }
    Ok(edits)
}
