//! GPU targets: their names, and which ones a command builds for.

pub mod discovery;
pub mod selection;
pub mod target;
