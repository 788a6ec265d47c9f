//! The header cache: a pass starts from HIP's headers precompiled, where that changes no byte.

mod entry;
mod freshness;
mod pass;
pub mod prefix;

pub use pass::HeaderCache;
