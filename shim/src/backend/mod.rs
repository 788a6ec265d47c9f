//! One backend for each vendor. It finds its compiler and targets, and holds its rules.

pub mod amd;
mod arguments;
mod compiler_cache;
mod detected;
pub mod hipcc_options;
pub mod install;
pub mod interface;
pub mod invoked_as;
pub mod launcher;
mod link_line;
mod meaning;
pub mod nvidia;
pub mod own_compiler;
pub mod target_list;
pub mod vendor;
