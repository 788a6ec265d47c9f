//! Will this run on my GPU? [`subjects::Subjects`] gives a report for each file, as it reads it.

pub mod examine;
pub mod formats;
pub mod gpu;
pub mod inventory;
mod kpack;
pub mod libraries;
pub mod link_audit;
mod listing;
pub mod loader;
pub mod matching;
mod missing_kernels;
pub mod printable;
pub mod progress;
pub mod report;
pub mod subjects;
#[cfg(test)]
mod tests;
pub mod verdict;
