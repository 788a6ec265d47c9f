//! AMD's GPUs: the table of processors, target ids, and which code runs on which.

pub mod device;
pub mod processor;
pub mod spelling;
pub mod target;
