//! GPU targets: their names, and which ones a command builds for.

pub mod defaults;
pub mod discovery;
pub mod flags;
pub mod selection;
pub mod target;
pub mod target_list;
