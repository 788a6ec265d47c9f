//! Helpers for the unit tests.
#![allow(clippy::disallowed_methods)]

pub mod tree;

use bstr::BString;

use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::persona::Persona;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::plan::Plan;

pub fn project_path(relative: &str) -> String {
    format!("{}/../{relative}", env!("CARGO_MANIFEST_DIR"))
}

pub fn project_file(relative: &str) -> String {
    std::fs::read_to_string(project_path(relative))
        .unwrap_or_else(|error| panic!("{relative}: {error}"))
}

pub fn words(line: &str) -> Vec<BString> {
    shlex::split(line)
        .unwrap()
        .into_iter()
        .map(BString::from)
        .collect()
}

pub fn plan(machine: &dyn Machine, persona: Persona, typed: &[BString]) -> Result<Plan> {
    let call = Invocation::read(machine, persona, typed)?;
    Plan::make(machine, &call, &Install::for_call(machine, &call)?)
}

/// What a `hipcc ...` or `hipcxx ...` line leads to: its warnings and command, or its error.
pub fn outcome(machine: &dyn Machine, line: &str) -> String {
    let typed = words(line);
    let persona = if typed[0] == "hipcc" {
        Persona::Hipcc
    } else {
        Persona::Hipcxx
    };
    let result = plan(machine, persona, &typed[1..]).map(|plan| {
        let warnings = plan
            .warnings
            .iter()
            .map(|warning| warning.render(persona.name(), "warning"));
        let environment = plan
            .environment
            .iter()
            .map(|(name, value)| format!("{name}={value}\n"));
        format!(
            "{}{}\n",
            warnings.chain(environment).collect::<String>(),
            machine.os().shell_line(&plan.command())
        )
    });
    format!(
        "$ {line}\n{}",
        result.unwrap_or_else(|error| error.render(persona.name(), "error"))
    )
}

/// Seeded, so that a failure repeats.
pub fn property_config() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0x6869_7073);
    proptest::test_runner::Config {
        cases: 1000,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
