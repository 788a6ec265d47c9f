//! Keeps a link from writing kernels that the runtime will never find.

use super::context::Context;
use crate::base::Result;
use crate::clang::opt;
use crate::clang::table::{for_device_passes, quietly};
use crate::cmdline::{Edit, Place, Query};

/// The new driver registers the kernels from a table, to which only the symbols for its start and
/// its end refer. lld does not count those as uses.
pub fn keep_registered(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    // Gold keeps the table, and rejects the option.
    let linker = call.seen().last_of(&[opt::fuse_ld_EQ, opt::ld_path_EQ]);
    let is_gold = linker.is_some_and(|it| it.value().ends_with(b"gold"));
    let has_table = call.is_hip_link() && context.uses_new_driver();
    if !has_table || !call.link_inputs.collects_garbage || is_gold {
        return Ok(Vec::new());
    }
    let why = "--gc-sections would drop the table that registers the kernels";
    Ok(vec![
        Place::Back.put(["-Wl,-z,nostart-stop-gc"], why).repair(),
    ])
}

/// Each partition of a link brings a note of metadata. With buffered printf each note has a table of
/// formats, and the runtime drops every note after the first that has one.
pub fn keep_in_one_note(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let kind = for_device_passes(call.seen()).rfind(|(_, it)| it.is(opt::mprintf_kind_EQ));
    let is_buffered = kind.is_some_and(|(_, it)| it.value() == "buffered");
    let links = call.links_device_code() || (call.builds_device() && !call.summary.is_relocatable);
    let may_be_buffered = is_buffered || call.link_inputs.may_buffer_printf;
    if !links || !may_be_buffered || !context.clang.capabilities.may_partition_device_link {
        return Ok(Vec::new());
    }
    let why =
        "printf may be buffered, and the runtime then finds the kernels of one partition alone";
    let words = quietly(["-Xoffload-linker", "--lto-partitions=1"]);
    Ok(vec![Place::Back.put(words, why).repair()])
}
