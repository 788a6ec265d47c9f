//! HIP installs of any vendor: their roots, layouts and versions.

pub mod candidates;
pub mod layout;
pub mod root;
pub mod version;
