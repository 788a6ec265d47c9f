//! Reads the HIP device code in objects, archives, libraries and programs.
//!
//! Files are read in small pieces and never mapped, so that memory does not grow with them.

pub(crate) mod archive;
pub(crate) mod bitcode;
mod bitstream;
mod bundle;
pub(crate) mod code;
mod code_object;
mod compressed;
pub(crate) mod container;
pub(crate) mod contents;
pub(crate) mod cuda;
pub(crate) mod device_link;
pub(crate) mod error;
pub(crate) mod file;
pub(crate) mod headers;
pub(crate) mod messagepack;
pub(crate) mod metadata;
pub(crate) mod offload_binary;
pub(crate) mod printf;
pub(crate) mod region;
pub(crate) mod relocatable;
#[cfg(test)]
pub(crate) mod samples;
pub(crate) mod scan;
pub(crate) mod symbols;
#[cfg(test)]
mod tests;
pub(crate) mod triple;
pub(crate) mod unpacked;
mod walk;
