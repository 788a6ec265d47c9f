//! A command on the plain path, as one record of `HIPSHIM_TIMINGS`.

use std::process::ExitStatus;
use std::time::Instant;

use crate::base::Result;
use crate::clang::summary::Phase;
use crate::plan::Plan;
use crate::process::launch::defer_signals;
use crate::process::usage::Usage;
use crate::run::timings::{Cost, Label, Recorder, Served};

/// The plan must have an input.
pub(super) fn run(
    recorder: &Recorder,
    plan: &Plan,
    execute: impl FnOnce() -> Result<ExitStatus>,
) -> Result<ExitStatus> {
    // While signals are deferred, the compiler runs as a child instead of replacing this process.
    let _deferral = defer_signals()?;
    let (started, before) = (Instant::now(), Usage::of_children());
    let status = execute()?;
    let mut usage = Usage::of_children();
    usage.cpu -= before.cpu;
    let cost = Cost::of_process(started.elapsed(), usage, status);
    recorder.record(label(plan), Served::Here, cost);
    Ok(status)
}

fn label(plan: &Plan) -> Label {
    let workload = &plan.workload;
    let first_input = &workload.inputs[0];
    let (pass, source) = match workload.phase {
        Phase::Link if !workload.compiles_hip_source => ("link", workload.output.as_ref()),
        phase if phase < Phase::Compile => ("preprocess", None),
        _ => ("compile", None),
    };
    Label {
        source: source.unwrap_or(first_input).clone(),
        pass,
        target: plan.targets.as_ref().map(|it| it.ids.join(",")),
    }
}
