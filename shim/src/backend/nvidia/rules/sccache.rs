//! Makes sccache identify hipcc as gcc, whose options hipcc accepts. If sccache identified nvcc, it
//! would refuse `.hip` files, and run nvcc's steps by itself.

use super::context::Context;
use crate::base::Result;
use crate::clang::opt;
use crate::cmdline::{Edit, Name, Place};

/// sccache preprocesses a file of this name to tell compilers apart.
const DETECTION_SOURCE: &str = "testfile.c";

pub(super) const OPTIONS: &[Name] = &[opt::fminimize_whitespace];

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (machine, call, cache) = (context.machine, context.call, context.cache);
    // An sccache server that first saw hipcc build for AMD takes it for clang, and passes these options.
    let mut edits = Edit::remove_all(&call.args, |arg| arg.is_any(OPTIONS), "only clang has it");
    let mut names = call.files().map(|it| machine.path(it).name());
    if cache.is_some_and(|it| !it.is_launcher()) && names.any(|name| name == DETECTION_SOURCE) {
        edits.push(Place::Back.put(["-U__NVCC__"], "sccache is to take hipcc for gcc"));
    }
    Ok(edits)
}
