//! `hipshim explain`: shows as much as is known, then fails as the compiler would.

use bstr::BString;
use serde::Serialize;

use crate::backend::invoked_as::InvokedAs;
use crate::backend::vendor::Command;
use crate::base::{Diagnostic, Result};
use crate::cli::hipshim::explanation::Explanation;
use crate::cli::json::print_report;
use crate::machine::{Machine, Probe};
use crate::process::streams::print;

/// All that there is to say when the arguments or the settings cannot be read.
#[derive(Serialize)]
struct Unreadable<'a> {
    error: &'a Diagnostic,
}

pub fn run(
    machine: &dyn Machine,
    probe: &dyn Probe,
    invoked_as: InvokedAs,
    arguments: &[BString],
    as_json: bool,
) -> Result<()> {
    let command = Command::parse(machine, invoked_as, arguments);
    let toolchain = command.and_then(|it| it.toolchain(machine));
    if as_json && let Err(error) = &toolchain {
        print_report(&Unreadable { error })?;
    }
    let explanation = Explanation::of(machine, probe, invoked_as, &*toolchain?);
    if as_json {
        print_report(&explanation)?;
    } else {
        print(explanation.text(machine.os()))?;
    }
    explanation.error.map_or(Ok(()), Err)
}
