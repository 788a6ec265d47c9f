//! Finds the parts of a ROCm install. `docs/detection.md` states the order.

pub mod bitcode;
pub mod compiler;
mod detect;
mod failure;
mod libraries;
pub mod mismatch;
pub mod release;
pub mod request;
#[cfg(test)]
mod tests;
mod wanted_version;

pub use detect::Install;
