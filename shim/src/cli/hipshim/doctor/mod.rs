//! `hipshim doctor`: the install on one screen, each problem with its fix, and a trial build.

pub mod screen;
mod trial;

use serde::Serialize;

use crate::backend::invoked_as::InvokedAs;
use crate::backend::toolchain::findings::Findings;
use crate::backend::toolchain::parts::Parts;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::probe::Probe;
use crate::cli::json::print_report;
use crate::plan::vendor::Command;
use crate::process::streams::print_styled;

#[derive(Default, Serialize)]
struct Report {
    ok: bool,
    /// `None` when the settings cannot be read.
    parts: Option<Parts>,
    #[serde(flatten)]
    findings: Findings,
    /// The targets of the trial build, if it succeeded.
    built_for: Option<Vec<String>>,
}

pub fn run(machine: &dyn Machine, probe: &dyn Probe, as_json: bool) -> Result<i32> {
    let mut report = Report::default();
    match examine(machine, probe, &mut report) {
        Ok(targets) => {
            report.ok = true;
            report.built_for = Some(targets);
        }
        Err(error) => report.findings.add_problem(error),
    }
    if as_json {
        print_report(&report)?;
    } else {
        let built_for = report.built_for.as_deref();
        print_styled(&screen::render(
            report.parts.as_ref(),
            &report.findings,
            built_for,
        ))?;
    }
    Ok(if report.ok { 0 } else { 1 })
}

/// Fills in the report as far as it gets, and returns the targets that the trial was built for.
fn examine(machine: &dyn Machine, probe: &dyn Probe, report: &mut Report) -> Result<Vec<String>> {
    let command = Command::parse(machine, InvokedAs::Hipcc, &["probe.hip".into()])?;
    let toolchain = command.toolchain(machine)?;
    report.parts = Some(toolchain.parts(machine));
    report.findings = toolchain.check(machine, probe);
    let trial = trial::build(machine, probe)?;
    if let Some(problem) = trial.does_not_start {
        report.findings.add_problem(problem);
    }
    Ok(trial.targets)
}
