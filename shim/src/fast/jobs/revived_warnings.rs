//! Detects a code generation warning that an option turns off and a pragma may turn on again. IR has no
//! pragmas, so a separate code generation would miss a warning that the pass in one piece gives.

use bstr::ByteSlice;

use super::context::Pass;
use crate::run::jobs::dependencies;

pub(super) const TURNS_OFF: &str = "-Wno-";

/// The warning groups that contain warnings from code generation.
const GROUPS: [&str; 7] = [
    "pass-failed",
    "attribute-warning",
    "frame-larger-than",
    "backend-plugin",
    "inline-asm",
    "source-mgr",
    "-Weverything",
];

/// Call this after the front end has written its dependency file.
pub(super) fn may_be_in(pass: &Pass) -> bool {
    let Pass { context, job, .. } = *pass;
    let is_one =
        |name: &[u8]| name == b"everything" || GROUPS.iter().any(|it| name.starts_with_str(it));
    if !job.joined_values(TURNS_OFF).any(is_one) {
        return false;
    }
    let Some(files) = dependencies::file_of(job).and_then(|it| dependencies::read(&it).ok()) else {
        return true;
    };
    let read = |name| {
        context
            .machine
            .read_start(&context.machine.path(name), usize::MAX)
    };
    job.values("-D").any(may_turn_on) || files.iter().filter_map(read).any(|it| may_turn_on(&it))
}

fn may_turn_on(text: &[u8]) -> bool {
    let mut places = GROUPS.iter().flat_map(|it| text.find_iter(it));
    places.any(|at| {
        let line = text[..at].rsplit_str("\n").next().unwrap_or_default();
        let last_pragma = line.rsplit_str("diagnostic").next().unwrap_or_default();
        !last_pragma.trim_ascii_start().starts_with(b"ignored")
    })
}
