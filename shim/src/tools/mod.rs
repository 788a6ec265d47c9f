//! What `hipshim` does besides compiling, with all that only those commands need.

pub mod compdb;
pub mod doctor;
pub mod env;
pub mod inspect;
pub mod overlay;
pub mod toolchain;
