//! The four programs, and their reports.

pub(crate) mod compiler;
pub(crate) mod hipconfig;
pub(crate) mod hipshim;
mod json;
mod log_file;
mod output;
pub(crate) mod scan_deps;
mod style;

use bstr::BString;

use crate::base::{Path, Result};
use crate::machine::real::RealMachine;
use crate::process::streams::print_error;

type Program = fn(&RealMachine, &[BString]) -> Result<i32>;

/// Runs a program on the real machine and exits with its code, all 32 bits of it.
pub(crate) fn main(name: &str, program: Program) -> ! {
    #[cfg(unix)]
    crate::process::unix::prepare_process();
    let mut words = std::env::args_os();
    #[cfg_attr(windows, expect(unused_variables, reason = "it has no helpers"))]
    let called_as = words.next().unwrap_or_default();
    let typed: Vec<BString> = words.map(|word| word.into_encoded_bytes().into()).collect();
    #[cfg(unix)]
    let program = helper_called_as(&called_as).unwrap_or(program);
    let code = program(&RealMachine::new(), &typed).unwrap_or_else(|error| {
        print_error(error.render(name, "error"));
        1
    });
    std::process::exit(code)
}

/// The path by which this process was started, which may be that of a link.
pub(crate) fn called_as() -> Path {
    Path::from_native(std::env::args_os().next().unwrap_or_default())
}

/// The speed-ups start helper processes, each of which is this program under another name.
#[cfg(unix)]
fn helper_called_as(path: &std::ffi::OsStr) -> Option<Program> {
    use crate::fast::standby::keeper;
    use crate::run::jobs::device_link::stand_in;

    match std::path::Path::new(path).file_name()?.to_str()? {
        stand_in::NAME => Some(|machine, typed| stand_in::run(machine, &called_as(), typed)),
        keeper::NAME => Some(|machine, typed| keeper::run(machine, typed)),
        _ => None,
    }
}
