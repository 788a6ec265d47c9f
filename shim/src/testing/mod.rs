//! Helpers for the unit tests.
#![allow(clippy::disallowed_methods)]

pub(crate) mod fake_machine;
mod layers;
mod manual;
mod project;
pub(crate) mod tree;

use bstr::BString;

use crate::backend::invoked_as::InvokedAs;
use crate::backend::vendor::Command;
use crate::base::{Os, Result};
use crate::fast::speedups::Speedups;
use crate::machine::Machine;
use crate::plan::Plan;
use fake_machine::FakeMachine;
pub(crate) use project::{project_file, project_path};

pub(crate) fn words(line: &str) -> Vec<BString> {
    shlex::split(line)
        .unwrap()
        .into_iter()
        .map(BString::from)
        .collect()
}

pub(crate) fn plan(
    machine: &FakeMachine,
    invoked_as: InvokedAs,
    typed: &[BString],
) -> Result<Plan> {
    let backend = Command::parse(machine, invoked_as, typed)?.backend(machine)?;
    let plan = crate::backend::vendor::plan(machine, machine, &*backend)?;
    Speedups::for_plan(machine, &plan).map(|_| plan)
}

/// A machine with a fixture of `inputs/cuda`.
pub(crate) fn with_cuda(fixture: &str) -> FakeMachine {
    let os = if fixture == "windows" {
        Os::Windows
    } else {
        Os::Linux
    };
    FakeMachine::new(os).and(&project_file(&format!("inputs/cuda/{fixture}.tree")))
}

/// What a `hipcc ...` or `hipcxx ...` line leads to: its warnings and command, or its error.
pub(crate) fn outcome(machine: &FakeMachine, line: &str) -> String {
    let typed = words(line);
    let invoked_as = if typed[0] == "hipcc" {
        InvokedAs::Hipcc
    } else {
        InvokedAs::Hipcxx
    };
    let mut shown = format!("$ {line}\n");
    let plan = match plan(machine, invoked_as, &typed[1..]) {
        Ok(plan) => plan,
        Err(error) => return shown + &error.render(invoked_as.name(), "error"),
    };
    for warning in &plan.warnings {
        shown += &warning.render(invoked_as.name(), "warning");
    }
    for (name, value) in &plan.environment {
        shown += &format!("{name}={value}\n");
    }
    for command in plan.earlier_commands().iter().chain([&plan.command()]) {
        shown += &format!("{}\n", machine.os().shell_line(command));
    }
    shown
}

/// Each line is a command, after any manifest lines and ` => `.
pub(crate) fn transcript(base: impl Fn() -> FakeMachine, lines: &str) -> String {
    let run = |line: &str| match line.split_once(" => ") {
        Some((extra, line)) => format!("# {extra}\n{}", outcome(&base().and(extra), line)),
        None => outcome(&base(), line),
    };
    lines
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(run)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Seeded, so that a failure repeats.
pub(crate) fn property_config() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0x6869_7073);
    proptest::test_runner::Config {
        cases: 1000,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
