//! What every JSON output shares.

use bstr::BString;
use serde::{Serialize, Serializer};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::origin::Origin;
use crate::process::streams::print;

/// Raised when a field changes its meaning or goes away. New fields do not raise it.
pub const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
struct Versioned<'a, R> {
    schema_version: u32,
    #[serde(flatten)]
    report: &'a R,
}

/// Where a value came from.
#[derive(Serialize)]
pub struct OriginReport {
    kind: OriginKind,
    /// Of the flag or variable.
    name: Option<&'static str>,
    pub description: String,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum OriginKind {
    Flag,
    Variable,
    Guess,
}

/// Arguments, as a list of strings. Bytes that are not UTF-8 appear as U+FFFD.
#[derive(Default)]
pub struct Words(pub Vec<BString>);

/// An object whose keys keep their order.
pub struct Pairs<V>(pub Vec<(String, V)>);

pub fn print_report(report: &impl Serialize) -> Result<()> {
    print(render_report(report)?)
}

pub fn render_report(report: &impl Serialize) -> Result<String> {
    render(&Versioned {
        schema_version: SCHEMA_VERSION,
        report,
    })
}

/// Indented, with a final newline.
pub fn render(value: &impl Serialize) -> Result<String> {
    match serde_json::to_string_pretty(value) {
        Ok(text) => Ok(text + "\n"),
        Err(error) => Err(Diagnostic::new(format!("cannot write JSON: {error}"))),
    }
}

impl From<&Origin> for OriginReport {
    fn from(origin: &Origin) -> Self {
        let (kind, name) = match origin.first_cause() {
            Origin::Flag(name, _) => (OriginKind::Flag, Some(*name)),
            Origin::Variable(name) => (OriginKind::Variable, Some(*name)),
            Origin::Guess(_) | Origin::Inside(_) => (OriginKind::Guess, None),
        };
        Self {
            kind,
            name,
            description: origin.to_string(),
        }
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(BString::to_string))
    }
}

impl<V: Serialize> Serialize for Pairs<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}
