//! Reads the HIP device code in objects, archives, libraries and programs.
//!
//! Files are read in small pieces and never mapped, so that memory does not grow with them.

mod archive;
mod bitcode;
mod bundle;
mod compressed;
mod container;
pub mod contents;
pub mod device_link;
pub mod error;
pub mod file;
mod headers;
mod offload_binary;
pub mod region;
pub mod relocatable;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;
pub mod walk;
