//! `hipshim timings`: where a build's time and memory went, from the records of `HIPSHIM_TIMINGS`.

mod advice;
pub(crate) mod build;
pub(crate) mod report;
pub(crate) mod trace;
