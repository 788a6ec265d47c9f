//! What every JSON output shares.

use std::io::Write;

use bstr::BString;
use serde::{Serialize, Serializer};

use super::output::Output;
use crate::base::{Diagnostic, Result};

/// Raised when a field changes its meaning or goes away. New fields do not raise it.
pub(super) const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Versioned<'a, R> {
    schema_version: u32,
    #[serde(flatten)]
    report: &'a R,
}

/// Arguments, as a list of strings. Bytes that are not UTF-8 appear as U+FFFD.
#[derive(Default)]
pub(super) struct Words(pub Vec<BString>);

pub(super) fn print_report(report: &impl Serialize) -> Result<()> {
    let mut output = Output::default();
    let written = serde_json::to_writer_pretty(&mut output, &Versioned::of(report));
    let ended = written
        .map_err(Into::into)
        .and_then(|()| output.write_all(b"\n"));
    let flushed = ended.and_then(|()| output.flush());
    flushed.map_err(|error| Diagnostic::new(error.to_string()))
}

#[cfg(test)]
pub(super) fn render_report(report: &impl Serialize) -> Result<String> {
    crate::base::json::render(&Versioned::of(report))
}

impl<'a, R> Versioned<'a, R> {
    fn of(report: &'a R) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            report,
        }
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(BString::to_string))
    }
}
