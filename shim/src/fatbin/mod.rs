//! Reads the HIP device code in objects, archives, libraries and programs.
//!
//! Files are read in small pieces and never mapped, so that memory does not grow with them.

mod archive;
mod bitcode;
mod bundle;
pub mod code;
mod code_object;
mod compressed;
#[cfg(any(test, feature = "internals"))]
pub mod consistency;
mod container;
pub mod contents;
pub mod cuda;
pub mod device_link;
pub mod error;
pub mod file;
mod headers;
pub mod imports;
pub mod kpack;
mod messagepack;
pub mod metadata;
mod offload_binary;
pub mod printf;
pub mod region;
pub mod registration;
pub mod relocatable;
#[cfg(test)]
mod samples;
pub mod scan;
#[cfg(test)]
mod tests;
mod triple;
mod unpacked;
mod walk;
