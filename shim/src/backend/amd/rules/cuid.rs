//! Passes on the id that makes an object the same in any build directory.

use super::context::Context;
use crate::base::Result;
use crate::cmdline::{Edit, Place};

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let why = "clang's own id would depend on the directory, in spite of the prefix map";
    let edit = |id: u128| Place::Front.repair([format!("-cuid={id:032x}")], why);
    Ok(Vec::from_iter(context.facts.cuid.map(edit)))
}
