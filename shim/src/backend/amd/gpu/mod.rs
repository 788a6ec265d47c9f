//! GPU targets: their names, and which ones a command builds for.

mod alternative;
pub mod catalogue;
pub mod defaults;
pub mod discovery;
pub mod flags;
pub mod refusal;
pub mod selection;
pub mod target;
pub mod target_list;
