//! HIP installs of any vendor: their roots, layouts and versions. `docs/detection.md` states the
//! order in which they are looked for.

pub mod candidates;
pub mod find;
pub mod inventory;
pub mod layout;
pub mod own_overlay;
pub mod packages;
pub mod rejected;
pub mod release;
pub mod root;
pub mod runtime;
pub mod share;
pub mod spack;
pub mod version;
pub mod wanted;
pub mod watch;
pub mod wheels;
