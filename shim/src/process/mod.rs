//! Starts processes, and writes to our own output. It knows nothing of what they compile.
#![allow(clippy::disallowed_methods)]

pub mod capture;
pub mod launch;
#[cfg(unix)]
pub mod listener;
pub mod program;
pub mod rereadable;
pub mod scratch;
#[cfg(unix)]
pub mod signals;
#[cfg(unix)]
pub mod slots;
pub mod streams;
mod support_files;
#[cfg(unix)]
pub mod unix;
#[cfg(windows)]
mod windows;
