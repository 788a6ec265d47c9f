//! Precompiled headers: a pass starts from the headers at the top of its source, already parsed.

mod details;
mod entry;
mod making;
mod messages;
mod plain;
mod preamble;
pub(super) mod recipe;
mod review;
mod trust;
mod unnamed_types;
mod usage;
mod weight;

pub(crate) use entry::obtain;
pub(crate) use usage::Pch;
