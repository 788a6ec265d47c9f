//! Views of a detection and a plan, for people and for scripts.

pub mod explain;
mod libraries;
pub mod parts;

/// Raised when a field of any JSON output changes its meaning or goes away. New fields do not raise it.
pub const SCHEMA_VERSION: u32 = 1;
