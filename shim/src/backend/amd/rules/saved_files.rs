//! With `-save-temps`, clang compiles its own preprocessed HIP, and takes the line markers in it for
//! the user's.

use super::context::Context;
use crate::base::Result;
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::{Arg, Edit, Place, Query};

/// The warning groups that, like `-pedantic`, warn of line markers.
const GROUPS: [&str; 3] = ["pedantic", "gnu", "everything"];

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let args = call.seen();
    let saves_files =
        call.compiles_hip() && args.has_any(&[opt::save_temps_EQ, opt::no_integrated_cpp]);
    let reads_markers = saves_files || call.any(|language| language == Language::PreprocessedHip);
    if !reads_markers
        || !context.clang.capabilities.warns_of_own_line_markers
        || !args.iter().any(is_pedantic)
    {
        return Ok(Vec::new());
    }
    let why = "clang would warn of the line markers that it writes itself";
    Ok(vec![Place::Back.repair(["-Wno-gnu-line-marker"], why)])
}

fn is_pedantic(arg: &Arg) -> bool {
    let is_group = || {
        let name = arg.value().strip_prefix(b"error=").unwrap_or(arg.value());
        GROUPS.iter().any(|group| group.as_bytes() == name)
    };
    arg.is_any(&[opt::pedantic, opt::pedantic_errors]) || (arg.is(opt::W) && is_group())
}
