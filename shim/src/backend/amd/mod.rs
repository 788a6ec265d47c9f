//! The back end for AMD's GPUs, which runs clang.

pub mod gpu;
pub mod install;
pub mod invocation;
pub mod rules;
#[cfg(test)]
pub mod tests;
