//! What the techniques for one pass work with.

use crate::clang::job::{FAT_BINARY_OPTIONS, Job};
use crate::fast::speedups::Speedups;
use crate::run::jobs::context::JobContext;
use crate::run::jobs::worker::Worker;

/// Options of a pass that name its own files or shape its messages, and change nothing else.
pub const PER_FILE: &[&str] = &[
    "-o",
    "-dumpdir",
    FAT_BINARY_OPTIONS[0],
    FAT_BINARY_OPTIONS[1],
];
pub const MESSAGE_STYLE: &[&str] = &["-fcolor-diagnostics", "-fmessage-length="];

/// A job of the compiler proper.
pub struct Pass<'a, 'w> {
    pub context: &'a JobContext<'a>,
    pub speedups: &'a Speedups,
    pub worker: &'a Worker<'w>,
    pub job: &'a Job,
}
