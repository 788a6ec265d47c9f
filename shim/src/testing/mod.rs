//! Helpers for the unit tests.
#![allow(clippy::disallowed_methods)]

pub mod tree;

use bstr::BString;

use crate::args::parse::Persona;
use crate::error::Result;
use crate::host::Host;
use crate::install::Install;
use crate::invocation::Invocation;
use crate::plan::Plan;
use crate::report::shell_line;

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

pub fn plan(host: &dyn Host, persona: Persona, typed: &[BString]) -> Result<Plan> {
    let call = Invocation::read(host, persona, typed)?;
    Plan::make(host, &call, &Install::for_call(host, &call)?)
}

/// What a `hipcc ...` or `hipcxx ...` line leads to: its warnings and command, or its error.
pub fn outcome(host: &dyn Host, line: &str) -> String {
    let typed = words(line);
    let persona = if typed[0] == "hipcc" {
        Persona::Hipcc
    } else {
        Persona::Hipcxx
    };
    let result = plan(host, persona, &typed[1..]).map(|plan| {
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
            shell_line(host.platform(), &plan.command())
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
