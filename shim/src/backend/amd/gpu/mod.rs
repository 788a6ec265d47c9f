//! GPU targets: their names, and which ones a command builds for.

pub mod machine;
pub mod selection;
pub mod target;
