//! Views of a detection and a plan. Each is a serde type for scripts, and has a text for people.

pub mod explain;
pub mod json;
