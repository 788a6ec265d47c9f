//! What every JSON output shares.

use bstr::BString;
use serde::{Serialize, Serializer};

use crate::base::Result;
use crate::base::json::render;
use crate::process::streams::print;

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
    print(render_report(report)?)
}

pub(super) fn render_report(report: &impl Serialize) -> Result<String> {
    render(&Versioned {
        schema_version: SCHEMA_VERSION,
        report,
    })
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(BString::to_string))
    }
}
