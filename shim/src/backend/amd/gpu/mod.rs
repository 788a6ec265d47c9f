//! Which GPU targets a command builds for.

mod alternative;
pub mod defaults;
pub mod discovery;
pub mod flags;
pub mod refusal;
pub mod selection;
pub mod topology;
