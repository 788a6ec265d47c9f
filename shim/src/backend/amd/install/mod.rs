//! Finds the parts of a ROCm install. `docs/reference/detection.md` states the order.

pub(super) mod bitcode;
pub(super) mod compiler;
mod detect;
mod failure;
mod libraries;
pub(crate) mod mismatch;
pub(crate) mod release;
pub(crate) mod request;
#[cfg(test)]
mod tests;
mod wanted_version;

pub(crate) use detect::Install;
