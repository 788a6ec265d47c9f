//! What only `inspect` reads from files: imports, the kernels that the host registers, and kpack.

#[cfg(any(test, feature = "internals"))]
pub(crate) mod consistency;
pub(super) mod imports;
pub(super) mod kpack;
pub(super) mod registration;
pub(super) mod scan;
