//! `hipshim explain`: shows as much as is known, then fails as the compiler would.

use bstr::BString;
use serde::Serialize;

use crate::backend::persona::Persona;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::probe::Probe;
use crate::cli::report::explain::Explanation;
use crate::cli::report::json::print_report;
use crate::cli::stages;
use crate::process::streams::print;

/// All that there is to say when the arguments or the settings cannot be read.
#[derive(Serialize)]
struct Unreadable<'a> {
    error: &'a Diagnostic,
}

pub fn run(
    machine: &dyn Machine,
    probe: &dyn Probe,
    persona: Persona,
    arguments: &[BString],
    as_json: bool,
) -> Result<()> {
    let detected = stages::detect(machine, persona, arguments);
    if as_json && let Err(error) = &detected {
        print_report(&Unreadable { error })?;
    }
    let explanation = Explanation::of(machine, probe, &detected?);
    if as_json {
        print_report(&explanation)?;
    } else {
        print(explanation.text(machine.os()))?;
    }
    explanation.error.map_or(Ok(()), Err)
}
