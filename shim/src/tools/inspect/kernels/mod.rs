//! `hipshim kernels`: what a build's kernels have become. It needs no GPU, and judges nothing.

pub(crate) mod assembly;
pub(crate) mod changes;
pub(crate) mod choice;
pub(crate) mod column;
pub(crate) mod extract;
pub(crate) mod names;
pub(crate) mod reading;
pub(crate) mod survey;
