//! The record that is kept with a precompiled header.

use std::time::Duration;

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::review::PreambleLimit;
use crate::fast::jobs::freshness::Reading;

#[derive(Serialize, Deserialize)]
pub(super) struct PchRecord {
    pub inputs: Reading,
    /// The files that were included, spelled as in clang's messages.
    pub included: Vec<BString>,
    /// A digest of the state of `inputs` when the header was made.
    pub state: String,
    /// The directory that it was made in, which clang has put before its relative paths.
    pub dir: BString,
    /// What clang printed while precompiling. `style` holds the options that formatted it.
    pub messages: BString,
    pub style: Vec<BString>,
    pub time: Duration,
    /// Set if no header was made because a shorter preamble has to be tried.
    pub limit: Option<PreambleLimit>,
}
