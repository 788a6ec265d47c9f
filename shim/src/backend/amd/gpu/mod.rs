//! Which GPU targets a command builds for.

mod alternative;
pub(super) mod defaults;
pub(crate) mod discovery;
pub(crate) mod flags;
pub(super) mod refusal;
pub(super) mod selection;
pub(crate) mod topology;
