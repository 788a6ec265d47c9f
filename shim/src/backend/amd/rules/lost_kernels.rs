//! Keeps a link from writing kernels that the runtime will never find.

use super::context::Context;
use crate::base::Result;
use crate::clang::opt;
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
