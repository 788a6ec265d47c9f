//! Carries a plan out: plainly, or as the jobs that the driver lists.

pub(crate) mod fallback;
#[cfg(unix)]
pub(crate) mod jobs;
pub(crate) mod plain;
pub(crate) mod timings;
