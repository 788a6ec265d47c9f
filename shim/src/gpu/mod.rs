//! AMD's GPUs: the table of processors, target ids, and which code runs on which.

pub(crate) mod device;
pub(crate) mod occupancy;
pub(crate) mod processor;
pub(crate) mod spelling;
pub(crate) mod target;
