//! `hipshim inspect`: its options, and its report as text or JSON.

mod json;
mod screen;

use std::path::PathBuf;

use clap::Args;

use crate::base::{Path, Result};
use crate::fatbin::code::Depth;
use crate::machine::{Machine, Probe};
use crate::process::streams::print_error;
use crate::tools::inspect::examine::Examiner;
use crate::tools::inspect::progress::Progress;
use crate::tools::inspect::report::Status;
use crate::tools::inspect::subjects::Subjects;

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if all of it runs, 1 if some does not, 2 if a file cannot be \
                  read, 3 if there is no GPU or no device code to judge."
)]
pub(super) struct Options {
    /// Programs, libraries, objects, archives or code objects, or directories to search for them
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Judge for this GPU, such as gfx1100 or gfx90a:xnack+, instead of this machine's
    #[arg(long = "gpu", value_name = "TARGET", value_delimiter = ',')]
    gpus: Vec<String>,
    /// List each kernel with its registers, spills, LDS, scratch, occupancy and size
    #[arg(long)]
    kernels: bool,
    /// Print JSON, with every bundle and kernel
    #[arg(long)]
    json: bool,
    /// Leave the lists of kernels out of the JSON
    #[arg(long, requires = "json", conflicts_with = "kernels")]
    no_kernels: bool,
}

/// Returns the exit status. An error must not give 1, which means that some code will not run.
pub(super) fn run(machine: &dyn Machine, probe: &dyn Probe, options: &Options) -> i32 {
    let status = inspect(machine, probe, options).unwrap_or_else(|error| {
        print_error(error.render("hipshim", "error"));
        Status::Unreadable
    });
    status.exit_code()
}

fn inspect(machine: &dyn Machine, probe: &dyn Probe, options: &Options) -> Result<Status> {
    let examiner = Examiner::new(machine, probe, &options.gpus)?;
    let progress = Progress::start(options.json);
    let paths: Vec<Path> = options.paths.iter().map(Path::from_native).collect();
    let subjects = Subjects::new(&examiner, &paths, &progress);

    let totals = if !options.json {
        screen::print(subjects, &examiner.gpus, options.kernels, &progress)?
    } else if options.no_kernels {
        json::print(subjects, &examiner.gpus, Depth::CountKernels)?
    } else {
        json::print(subjects, &examiner.gpus, Depth::ListKernels)?
    };
    Ok(totals.status())
}
