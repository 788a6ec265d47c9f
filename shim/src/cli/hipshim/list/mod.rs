//! `hipshim list`: every install, its versions, and which one is active.

pub mod amd;
pub mod nvidia;

use serde::Serialize;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::cli::report::json::print_report;
use crate::plan::vendor::Vendor;
use crate::process::streams::{print, print_error};

pub fn run(machine: &dyn Machine, as_json: bool) -> Result<()> {
    match Vendor::choose(machine)? {
        Vendor::Amd => {
            let report = amd::Report::of(machine)?;
            show(&report, &report.table(), report.error.as_ref(), as_json)
        }
        Vendor::Nvidia => {
            let report = nvidia::Report::of(machine)?;
            show(&report, &report.table(), report.error.as_ref(), as_json)
        }
    }
}

fn show(
    report: &impl Serialize,
    table: &str,
    error: Option<&Diagnostic>,
    as_json: bool,
) -> Result<()> {
    if as_json {
        return print_report(report);
    }
    print(table)?;
    // The list is most useful exactly when nothing is active, so that is no failure.
    if let Some(error) = error {
        print_error(error.render("hipshim", "warning"));
    }
    Ok(())
}
