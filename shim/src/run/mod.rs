//! Carries a plan out: plainly, or as the jobs that the driver lists.

pub mod fallback;
#[cfg(unix)]
pub mod jobs;
pub mod plain;
