//! The data that the speed-ups of one pass share.

use crate::clang::job::{FAT_BINARY_OPTIONS, Job, RECORDED_COMMAND};
use crate::fast::speedups::Speedups;
use crate::run::jobs::context::JobContext;
use crate::run::jobs::worker::Worker;

/// Options of a pass that name its own files, or record its command. Neither a precompiled header nor
/// code generation depends on them.
pub(super) const PER_FILE: &[&str] = &[
    "-o",
    "-dumpdir",
    FAT_BINARY_OPTIONS[0],
    FAT_BINARY_OPTIONS[1],
    RECORDED_COMMAND[0],
    RECORDED_COMMAND[1],
];

/// Options that only change how a pass formats its messages.
pub(super) const MESSAGE_STYLE: &[&str] = &["-fcolor-diagnostics", "-fmessage-length="];

/// A job of the compiler proper.
pub(super) struct Pass<'a, 'w> {
    pub context: &'a JobContext<'a>,
    pub speedups: &'a Speedups,
    pub worker: &'a Worker<'w>,
    pub job: &'a Job,
}
