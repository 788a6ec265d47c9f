//! What hipcc prints about itself for either vendor: `HIPCC_VERBOSE`, and the search directories.

use bstr::BString;

use crate::backend::hipcc_options;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::origin::Sourced;
use crate::base::settings::Verbosity;
use crate::base::text;
use crate::cmdline::arg::Arg;
use crate::cmdline::query::Query;
use crate::hip::version::Version;
use crate::plan::Plan;
use crate::process::streams::{print, print_error};

/// Names and values, in the order in which AMD's hipcc prints them. A missing part's is empty.
pub type Paths = Vec<(&'static str, BString)>;

/// Prints what `HIPCC_VERBOSE` or its flag asks for.
pub fn print_verbose(
    machine: &dyn Machine,
    args: &[Arg],
    plan: &Plan,
    typed: &[BString],
    paths: impl FnOnce() -> Paths,
) -> Result<()> {
    let verbosity = match args.value(hipcc_options::hipcc_verbose_EQ) {
        Some(value) => Verbosity::parse(hipcc_options::hipcc_verbose_EQ.bare(), value)?,
        None => machine.settings().verbosity.clone()?,
    };
    let os = machine.os();
    let mut lines: Vec<BString> = Vec::new();
    if verbosity.paths {
        for (name, value) in paths() {
            lines.push(text::joined(format!("{name}="), value));
        }
    }
    if verbosity.arguments {
        lines.push(text::joined("hipcc-args: ", os.shell_line(typed)));
    }
    if verbosity.command {
        for command in plan.earlier_commands().iter().chain([&plan.command()]) {
            lines.push(text::joined("hipcc-cmd: ", os.shell_line(command)));
        }
    }
    if plan.workload.writes_to_stdout {
        print_error(text::join_lines(lines));
        return Ok(());
    }
    print(text::join_lines(lines))
}

/// The answer to `--print-rocm-search-dirs`.
pub fn print_search_dirs(roots: &[Sourced]) {
    let line = |root: &Sourced| root.path.after("ROCm installation search path: ");
    print_error(text::join_lines(roots.iter().map(line)));
}

pub fn long_version(version: Option<&Version>) -> String {
    version.map_or("unknown".to_owned(), Version::long)
}
