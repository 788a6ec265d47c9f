//! The record that is kept with a precompiled header.

use std::time::Duration;

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::review::PreambleLimit;
use crate::fast::jobs::freshness::Reading;

/// What is known of a precompiled header.
#[derive(Serialize, Deserialize)]
pub(super) struct PchRecord {
    pub inputs: Reading,
    /// The files that were included, spelled as in clang's messages.
    pub included: Vec<BString>,
    /// The digest of their state when it was made.
    pub state: String,
    /// The directory that it was made in, which clang has put before its relative paths.
    pub dir: BString,
    /// What clang printed then, and with which options for that.
    pub messages: BString,
    pub style: Vec<BString>,
    pub time: Duration,
    /// Why none was made, and a shorter one has to be tried.
    pub limit: Option<PreambleLimit>,
}
