//! Compiling on other machines, through an engine that a team already runs.
//!
//! A job and all that it reads go into one file, a parcel. The engine takes that to `hipshim work` on a
//! worker, and brings one file back. It owns the hosts and the network, so nothing here opens a socket.
#![allow(clippy::disallowed_methods)]

pub(crate) mod answer;
pub(crate) mod distcc;
pub(crate) mod engine;
mod envelope;
pub(crate) mod identity;
pub(crate) mod parcel;
pub(crate) mod work;
