//! Starts processes, and writes to our own output. It knows nothing of what they compile.
#![allow(clippy::disallowed_methods)]

pub(crate) mod capture;
#[cfg(unix)]
pub(crate) mod children;
pub(crate) mod launch;
#[cfg(unix)]
pub(crate) mod load;
#[cfg(unix)]
pub(crate) mod mailbox;
#[cfg(unix)]
pub(crate) mod memory;
pub(crate) mod program;
pub(crate) mod rereadable;
pub(crate) mod scratch;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
pub(crate) mod slots;
#[cfg(unix)]
pub(crate) mod status;
pub(crate) mod streams;
mod support_files;
#[cfg(unix)]
pub(crate) mod unix;
pub(crate) mod usage;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as native;
#[cfg(windows)]
use windows as native;
