//! HIP installs of any vendor: their roots, layouts and versions. `docs/reference/detection.md` states the
//! order in which they are looked for.

pub(crate) mod candidates;
pub(crate) mod find;
pub(crate) mod inventory;
pub(crate) mod layout;
pub(crate) mod own_overlay;
pub(crate) mod packages;
pub(crate) mod rejected;
pub(crate) mod release;
pub(crate) mod root;
pub(crate) mod runtime;
pub(crate) mod share;
pub(crate) mod spack;
pub(crate) mod version;
pub(crate) mod wanted;
pub(crate) mod watch;
pub(crate) mod wheels;
