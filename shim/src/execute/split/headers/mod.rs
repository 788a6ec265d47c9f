//! Precompiled headers: a pass starts from the headers at the top of its source, already parsed.

mod cut;
mod details;
mod entry;
mod freshness;
mod making;
mod messages;
mod plain;
pub mod prefix;
mod review;
mod search;
mod trust;
mod unnamed_types;
mod usage;
mod weight;

pub use entry::obtain;
pub use usage::Header;
