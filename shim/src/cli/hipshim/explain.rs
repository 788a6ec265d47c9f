//! `hipshim explain`: shows as much as is known, then fails as the compiler would.

use bstr::BString;
use serde::Serialize;

use crate::backend::amd::Amd;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::Nvidia;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::probe::Probe;
use crate::cli::report::explain::Explanation;
use crate::cli::report::json::print_report;
use crate::cli::stages::Detected;
use crate::plan::vendor::Vendor;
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
    let explanation = explain(machine, probe, invoked_as, arguments);
    if as_json && let Err(error) = &explanation {
        print_report(&Unreadable { error })?;
    }
    let explanation = explanation?;
    if as_json {
        print_report(&explanation)?;
    } else {
        print(explanation.text(machine.os()))?;
    }
    explanation.error.map_or(Ok(()), Err)
}

fn explain(
    machine: &dyn Machine,
    probe: &dyn Probe,
    invoked_as: InvokedAs,
    arguments: &[BString],
) -> Result<Explanation> {
    Ok(match Vendor::choose(machine)? {
        Vendor::Amd => Explanation::of(
            machine,
            probe,
            &Detected::<Amd>::of(machine, invoked_as, arguments)?,
        ),
        Vendor::Nvidia => Explanation::of(
            machine,
            probe,
            &Detected::<Nvidia>::of(machine, invoked_as, arguments)?,
        ),
    })
}
