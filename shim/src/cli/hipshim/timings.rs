//! `hipshim timings`: its options, and its one screen.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;

use crate::base::{Diagnostic, Path, Result};
use crate::cli::json::print_report;
use crate::cli::style::{HEADING, counted};
use crate::machine::Machine;
use crate::process::streams::{print_error, print_styled};
use crate::tools::inspect::printable::printable;
use crate::tools::timings::build::Build;
use crate::tools::timings::report::{Report, Sum};
use crate::tools::timings::trace;

/// How much of each list fits on the screen.
const SOURCES: usize = 6;
const PASSES: usize = 4;
const TARGETS: usize = 4;
const PEAKS: usize = 3;

#[derive(Args)]
pub(super) struct Options {
    /// The file that HIPSHIM_TIMINGS named during the build
    file: PathBuf,
    /// Also write a timeline, which Perfetto opens
    #[arg(long, value_name = "OUT")]
    trace: Option<PathBuf>,
    /// Print JSON, with every source
    #[arg(long)]
    json: bool,
}

pub(super) fn run(machine: &dyn Machine, options: &Options) -> Result<()> {
    let file = Path::from_native(&options.file);
    let build = Build::read(machine, &file)?;
    if let Some(note) = &build.note {
        print_error(note.render("hipshim", "note"));
    }
    if let Some(output) = options.trace.as_ref().map(Path::from_native) {
        if machine.same_file(&output, &file) {
            return Err(Diagnostic::cannot("write", output, "it holds the records")
                .fix("give --trace another file"));
        }
        trace::write(&build, &output)
            .map_err(|error| Diagnostic::cannot("write", output, error))?;
    }
    let report = Report::of(machine, &build);
    match options.json {
        true => print_report(&report),
        false => print_styled(&screen(&report)),
    }
}

fn screen(report: &Report) -> String {
    let total = &report.total;
    let (elapsed, cpu) = (time(report.elapsed), time(total.cpu));
    let mut text = format!(
        "{} in {elapsed}, with {cpu} of CPU time",
        counted(total.steps, "step")
    );
    for (count, place) in [
        (report.served_by_cache, "cache"),
        (report.served_by_farm, "farm"),
    ] {
        text.extend((count > 0).then(|| format!("; {count} from the {place}")));
    }
    text.push('\n');

    let shown = report.sources.iter().take(SOURCES + 1).map(|it| it.name);
    let hungriest = &report.most_memory[..report.most_memory.len().min(PEAKS)];
    let dir = common_dir(shown.chain(hungriest.iter().map(|it| it.source)));
    let within = if dir.is_empty() {
        String::new()
    } else {
        format!(", in {}", printable(dir))
    };
    text += &table(
        &format!("source{within}"),
        &report.sources,
        SOURCES,
        total,
        dir,
    );
    text += &table("pass", &report.passes, PASSES, total, "");
    text += &table("target", &report.targets, TARGETS, total, "");

    text.extend(
        hungriest
            .first()
            .map(|_| format!("\n{HEADING}Most memory{HEADING:#}\n")),
    );
    for peak in hungriest {
        let target = peak
            .target
            .map(|it| format!(" for {it}"))
            .unwrap_or_default();
        let step = format!("{}{target} of {}", peak.pass, &peak.source[dir.len()..]);
        text += &format!("{:>11}  {}\n", ByteSize(peak.memory), printable(step));
    }
    if let Some((memory, jobs)) = report.machine_memory.zip(report.jobs_in_memory) {
        let (jobs, cores) = (counted(jobs, "job"), counted(report.cores as u64, "core"));
        text += &format!(
            "This machine's {} allow {jobs} like the largest at once. It has {cores}.\n",
            ByteSize(memory)
        );
    }

    text += &format!("\n{HEADING}To gain most{HEADING:#}\n");
    text.extend(
        report
            .advice
            .iter()
            .map(|it| format!("  {}: {}\n", it.setting, it.why)),
    );
    text.extend(
        report
            .advice
            .is_empty()
            .then_some("  The records show no setting that would save much.\n"),
    );
    text
}

fn table(heading: &str, sums: &[Sum], most: usize, total: &Sum, dir: &str) -> String {
    let mut text = String::new();
    text.extend(
        sums.first()
            .map(|_| format!("\n{HEADING}       wall  share        CPU  {heading}{HEADING:#}\n")),
    );
    let line = |wall: f64, cpu: f64, name: String| {
        let share = if wall > 0.0 {
            wall / total.wall * 100.0
        } else {
            0.0
        };
        format!(
            "{:>11}  {share:4.0}%  {:>9}  {name}\n",
            time(wall),
            time(cpu)
        )
    };
    let (shown, rest) = sums.split_at(if sums.len() > most + 1 {
        most
    } else {
        sums.len()
    });
    text.extend(
        shown
            .iter()
            .map(|it| line(it.wall, it.cpu, printable(&it.name[dir.len()..]))),
    );
    let (wall, cpu) = (
        rest.iter().map(|it| it.wall).sum(),
        rest.iter().map(|it| it.cpu).sum(),
    );
    text.extend(
        rest.first()
            .map(|_| line(wall, cpu, format!("({} more)", rest.len()))),
    );
    text
}

/// The directory that all the paths share, with its trailing separator.
fn common_dir<'a>(paths: impl Iterator<Item = &'a str>) -> &'a str {
    let dir_of = |path: &'a str| path.trim_end_matches(|it| it != '/' && it != '\\');
    let shared = |mut dir: &'a str, path: &'a str| {
        while !path.starts_with(dir) {
            dir = dir_of(&dir[..dir.len() - 1]);
        }
        dir
    };
    let dir = paths.map(dir_of).reduce(shared);
    dir.filter(|it| it.len() > 1).unwrap_or_default()
}

fn time(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.2} s"),
        ..600.0 => format!("{seconds:.1} s"),
        ..36_000.0 => format!("{:.1} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
