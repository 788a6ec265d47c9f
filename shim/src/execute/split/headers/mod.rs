//! Precompiled headers: a pass starts from the headers at the top of its source, already parsed.

mod cut;
mod details;
mod entry;
mod freshness;
mod messages;
pub mod prefix;
mod search;
mod usage;
mod weight;

pub use entry::obtain;
pub use usage::Header;
