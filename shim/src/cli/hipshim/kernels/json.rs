//! The report of `kernels` as JSON.

use bstr::BString;
use serde::{Serialize, Serializer};

use crate::base::json::as_text;
use crate::base::{Path, Result};
use crate::cli::json::print_report;
use crate::fatbin::metadata::Kernel;
use crate::gpu::target::Target;
use crate::tools::inspect::kernels::changes::{Change, Concern};
use crate::tools::inspect::kernels::survey::{Row, Survey, TargetSum, TemplateSum};

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    list: List<'a>,
    targets: Vec<TargetSum<'a>>,
    templates: Vec<TemplateSum>,
    compression_would_help: bool,
    /// The words of `--fail-on` that apply.
    failed_on: Vec<String>,
    notes: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum List<'a> {
    Kernels {
        kernels: &'a [Row<'a>],
    },
    Changes {
        changes: Vec<ChangeReport<'a>>,
        old_targets: Vec<TargetSum<'a>>,
    },
}

#[derive(Serialize)]
struct ChangeReport<'a> {
    change: &'static str,
    name: &'a str,
    #[serde(serialize_with = "as_text")]
    target: &'a Target,
    is_worse: bool,
    old: Option<Row<'a>>,
    new: Option<Row<'a>>,
}

#[derive(Serialize)]
struct KernelReport<'a> {
    name: &'a str,
    symbol: &'a str,
    #[serde(serialize_with = "as_text")]
    target: &'a Target,
    file: &'a Path,
    member: Option<String>,
    #[serde(flatten)]
    figures: &'a Kernel,
    occupancy: Option<u64>,
    code_size: Option<u64>,
}

pub(super) fn print<'a>(
    survey: &'a Survey,
    kernels: &'a [Row<'a>],
    comparison: Option<(&'a Survey, &[Change<'a>])>,
    failures: &[(Concern, Vec<Row>)],
) -> Result<()> {
    let report = |it: &Change<'a>| ChangeReport {
        change: it.kind(),
        name: it.row.name.text(),
        target: &it.row.place.target,
        is_worse: it.is_worse(),
        old: it.old,
        new: it.new,
    };
    let list = comparison.map_or(List::Kernels { kernels }, |(old, changes)| List::Changes {
        changes: changes.iter().map(report).collect(),
        old_targets: old.targets(),
    });
    print_report(&Report {
        list,
        targets: survey.targets(),
        templates: survey.templates(),
        compression_would_help: survey.compressible_size().is_some(),
        failed_on: failures.iter().map(|it| it.0.to_string()).collect(),
        notes: Vec::from_iter(survey.notes.remarks.iter().map(|it| it.message.as_str())),
    })
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let report = KernelReport {
            name: self.name.text(),
            symbol: &self.name.symbol,
            target: &self.place.target,
            file: &self.place.file,
            member: self.place.member.as_ref().map(BString::to_string),
            figures: self.kernel,
            occupancy: self.kernel.occupancy,
            code_size: self.kernel.code_size,
        };
        report.serialize(serializer)
    }
}
