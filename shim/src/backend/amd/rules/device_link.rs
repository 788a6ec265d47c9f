//! Gives a link the flags that its relocatable device code needs.

use bstr::BString;

use super::context::Context;
use crate::backend::amd::gpu::flags;
use crate::backend::amd::link_inputs::check::{Link, flag_of};
use crate::base::{Diagnostic, Result};
use crate::clang::opt;
use crate::clang::table::quietly;
use crate::cmdline::{Edit, Place, Query};
use crate::fatbin::contents::Driver;

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let (Some(link), Some(rdc_object)) = (link_of(context), call.link_inputs.leading().next())
    else {
        return Ok(Vec::new());
    };
    link.check()?;

    let mut edits = Vec::new();
    if !call.seen().has(opt::fgpu_rdc) {
        let why = format!("{rdc_object} holds relocatable device code");
        edits.push(Place::Front.put(["-fgpu-rdc"], why).repair());
    }
    let may_be_default =
        rdc_object.driver == Driver::Old && !context.clang.capabilities.defaults_to_new_driver;
    let has_choice = context.clang.capabilities.has_old_driver;
    if has_choice && call.chosen_driver().is_none() && !may_be_default {
        let why = format!("{rdc_object} was compiled that way");
        edits.push(Place::Front.put([flag_of(rdc_object.driver)], why).repair());
    }
    if call.link_inputs.has_archive_of(Driver::Old)
        && !context.clang.capabilities.links_whole_device_archives
    {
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

pub fn missing_kernels(context: &Context) -> Vec<Diagnostic> {
    let mut warnings = Vec::from_iter(context.call.link_inputs.passed_over.clone());
    warnings.extend(link_of(context).iter().flat_map(Link::warnings));
    warnings
}

fn link_of<'a>(context: &Context<'a>) -> Option<Link<'a>> {
    Some(Link {
        call: context.call,
        inputs: &context.call.link_inputs,
        selection: context.targets?,
        clang: &context.clang.capabilities,
        has_named_targets: flags::users_choice(context.machine.settings(), context.call).is_some(),
    })
}
