//! `hipshim doctor`: the install on one screen, each problem with its fix, and a trial run.

pub(crate) mod build_dir;
mod launch;
mod trial;

use serde::Serialize;

use super::overlay::audit;
use super::toolchain::Toolchain;
use super::toolchain::findings::Findings;
use super::toolchain::parts::Parts;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::vendor::Command;
use crate::base::Result;
use crate::machine::{Machine, Probe};
use crate::process::launch::defer_signals;

/// All that was seen, as far as the doctor got.
#[derive(Default, Serialize)]
pub(crate) struct Report {
    pub ok: bool,
    /// `None` when the settings cannot be read.
    pub parts: Option<Parts>,
    #[serde(flatten)]
    pub findings: Findings,
    /// The outcome of the trial compile on the farm. `None` if no farm is set, or the compile failed.
    pub farm: Option<String>,
    /// The targets of the trial build, if it succeeded.
    pub built_for: Option<Vec<String>>,
    /// The GPUs on which the trial's kernel gave the right result.
    pub ran_on: Vec<String>,
}

pub(crate) fn examine(machine: &dyn Machine, probe: &dyn Probe) -> Report {
    let mut report = Report::default();
    match fill_in(machine, probe, &mut report) {
        Ok(()) => report.ok = true,
        Err(error) => report.findings.add_problem(error),
    }
    report
}

/// Fills in the report as far as it gets.
fn fill_in(machine: &dyn Machine, probe: &dyn Probe, report: &mut Report) -> Result<()> {
    let command = Command::parse(machine, InvokedAs::Hipcc, &["probe.hip".into()])?;
    let toolchain = command.toolchain(machine)?;
    report.parts = Some(toolchain.parts());
    report.findings = toolchain.check(probe);
    let root = toolchain.install().hip().ok().map(|hip| &hip.root.path);
    if let Some(problem) = root.and_then(|root| audit::check(machine, root)) {
        report.findings.add_problem(problem);
    }
    try_out(machine, probe, &*toolchain, report)?;
    if machine.settings().farm.as_ref().is_ok_and(Option::is_some) {
        report.farm = trial::send(machine, probe)?;
    }
    Ok(())
}

fn try_out(
    machine: &dyn Machine,
    probe: &dyn Probe,
    toolchain: &dyn Toolchain,
    report: &mut Report,
) -> Result<()> {
    let devices = toolchain.gpus(probe).unwrap_or_default().into_iter();
    let listed: Vec<String> = devices.map(|it| it.seen_as(machine).processor).collect();
    let _deferral = defer_signals()?;
    let trial = trial::build(machine, probe)?;
    report.built_for = Some(trial.targets.clone().map(|it| it.ids).unwrap_or_default());
    if let Some(problem) = trial::check_start(probe, &trial.program) {
        report.findings.add_problem(problem);
        return Ok(());
    }
    let launches = launch::on_each_gpu(machine, &trial, &listed, &toolchain.gpu_access());
    report.ran_on = launches.ran_on;
    report.findings.problems.extend(launches.problems);
    Ok(())
}
