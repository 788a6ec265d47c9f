//! Will this run on my GPU? [`subjects::Subjects`] gives a report for each file, as it reads it.

pub(crate) mod examine;
pub(crate) mod formats;
pub(crate) mod gpu;
pub(crate) mod inventory;
pub(crate) mod kernels;
mod kpack;
pub(super) mod libraries;
pub(crate) mod link_audit;
mod listing;
pub(crate) mod loader;
pub(crate) mod matching;
mod missing_kernels;
pub(crate) mod printable;
pub(crate) mod progress;
pub(crate) mod report;
pub(crate) mod subjects;
#[cfg(test)]
mod tests;
pub(crate) mod verdict;
