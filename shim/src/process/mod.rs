//! Starts processes, and writes to our own output. It knows nothing of what they compile.
#![allow(clippy::disallowed_methods)]

pub mod capture;
#[cfg(unix)]
pub mod children;
pub mod launch;
pub mod program;
pub mod rereadable;
pub mod scratch;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
pub mod slots;
pub mod streams;
mod support_files;
#[cfg(unix)]
pub mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as native;
#[cfg(windows)]
use windows as native;
