//! A store by content key, and its statistics. It knows nothing of what it holds.
#![allow(clippy::disallowed_methods)]

pub(crate) mod key;
mod shards;
pub(crate) mod statistics;
pub(crate) mod store;
