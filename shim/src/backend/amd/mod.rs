//! The back end for AMD's GPUs, which runs clang.

pub mod device_code;
pub mod gpu;
pub mod install;
pub mod invocation;
pub mod options;
pub mod rules;
pub mod survey;
#[cfg(test)]
pub mod tests;
