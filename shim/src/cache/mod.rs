//! A store by content key, and its statistics. It knows nothing of what it holds.
#![allow(clippy::disallowed_methods)]

pub mod key;
mod shards;
pub mod statistics;
pub mod store;
