//! What only `inspect` reads from files: imports, the kernels that the host registers, and kpack.

#[cfg(any(test, feature = "internals"))]
pub mod consistency;
pub mod imports;
pub mod kpack;
pub mod registration;
pub mod scan;
