//! `hipshim doctor`: the install on one screen, each problem with its fix, and a trial build.

pub mod checks;
mod host_library;
mod nvidia;
mod python;
pub mod screen;
mod trial;
pub mod windows;

use serde::Serialize;

use crate::backend::amd::Amd;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::Nvidia;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::probe::Probe;
use crate::cli::report::json::print_report;
use crate::cli::report::parts::Parts;
use crate::cli::stages::{self, Detected};
use crate::plan::vendor::Vendor;
use crate::process::streams::print_styled;
use checks::Findings;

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
    let trial = match Vendor::choose(machine)? {
        Vendor::Amd => {
            let install = stages::default_install(machine)?;
            report.parts = Some(Parts::of(machine, &install));
            report.findings = Findings::of(machine, probe, &install);
            trial::build::<Amd>(machine, probe)?
        }
        Vendor::Nvidia => {
            let detected =
                Detected::<Nvidia>::of(machine, InvokedAs::Hipcc, &["probe.hip".into()])?;
            report.parts = Some(Parts::for_nvidia(
                machine,
                &detected.call,
                &detected.install,
            ));
            report.findings = nvidia::findings(machine, probe, &detected);
            trial::build::<Nvidia>(machine, probe)?
        }
    };
    if let Some(problem) = trial.does_not_start {
        report.findings.add_problem(problem);
    }
    Ok(trial.targets)
}
