//! `hipshim explain`: shows as much as is known, then fails as the compiler would.

use std::ffi::OsString;

use bstr::BString;
use serde::Serialize;

use crate::backend::invoked_as::InvokedAs;
use crate::backend::vendor::Command;
use crate::base::{Diagnostic, Result};
use crate::cli::hipshim::explanation::Explanation;
use crate::cli::json::print_report;
use crate::machine::{Machine, Probe};
use crate::process::streams::print;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Explain hipcxx instead of hipcc
    #[arg(long)]
    hipcxx: bool,
    /// The compiler's arguments
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

/// All that there is to say when the arguments or the settings cannot be read.
#[derive(Serialize)]
struct Unreadable<'a> {
    error: &'a Diagnostic,
}

pub(super) fn run(machine: &dyn Machine, probe: &dyn Probe, options: Options) -> Result<()> {
    let invoked_as = if options.hipcxx {
        InvokedAs::Hipcxx
    } else {
        InvokedAs::Hipcc
    };
    let word = |argument: OsString| BString::from(argument.into_encoded_bytes());
    let arguments: Vec<BString> = options.arguments.into_iter().map(word).collect();
    let command = Command::parse(machine, invoked_as, &arguments);
    let toolchain = command.and_then(|it| it.toolchain(machine));
    if options.json
        && let Err(error) = &toolchain
    {
        print_report(&Unreadable { error })?;
    }
    let explanation = Explanation::of(machine, probe, invoked_as, &*toolchain?);
    if options.json {
        print_report(&explanation)?;
    } else {
        print(explanation.text(machine.os()))?;
    }
    explanation.error.map_or(Ok(()), Err)
}
