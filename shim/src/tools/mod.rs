//! What `hipshim` does besides compiling, with all that only those commands need.

pub(crate) mod compdb;
pub(crate) mod doctor;
pub(crate) mod env;
pub(crate) mod inspect;
pub(crate) mod overlay;
pub(crate) mod timings;
pub(crate) mod toolchain;
