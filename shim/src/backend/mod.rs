//! One backend for each vendor. It finds its compiler and targets, and holds its rules.

pub(crate) mod amd;
mod arguments;
mod compiler_cache;
mod detected;
pub(crate) mod hipcc_options;
pub(crate) mod install;
pub(crate) mod interface;
pub(crate) mod invoked_as;
pub(crate) mod launcher;
mod link_line;
mod meaning;
pub(crate) mod nvidia;
pub(crate) mod own_compiler;
pub(crate) mod target_list;
pub(crate) mod vendor;
