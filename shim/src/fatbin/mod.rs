//! Reads the HIP device code in objects, archives, libraries and programs.
//!
//! Files are read in small pieces and never mapped, so that memory does not grow with them.

pub mod archive;
pub mod bitcode;
mod bitstream;
mod bundle;
pub mod code;
mod code_object;
mod compressed;
pub mod container;
pub mod contents;
pub mod cuda;
pub mod device_link;
pub mod error;
pub mod file;
pub mod headers;
pub mod messagepack;
pub mod metadata;
pub mod offload_binary;
pub mod printf;
pub mod region;
pub mod relocatable;
#[cfg(test)]
pub mod samples;
pub mod scan;
#[cfg(test)]
mod tests;
pub mod triple;
pub mod unpacked;
mod walk;
