//! `hipshim kernels`: its options, and what each leads to.

mod json;
mod screen;

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};

use crate::base::{Diagnostic, Path, Result};
use crate::cli::style::counted;
use crate::machine::Machine;
use crate::process::streams::{print, print_error};
use crate::tools::inspect::kernels::changes::{self, Concern};
use crate::tools::inspect::kernels::choice::Choice;
use crate::tools::inspect::kernels::column::Column;
use crate::tools::inspect::kernels::reading::{Notes, Reader};
use crate::tools::inspect::kernels::survey::{Row, Survey};
use crate::tools::inspect::kernels::{assembly, extract};
use crate::tools::inspect::printable::printable;
use crate::tools::inspect::progress::Progress;
use screen::Screen;

const HAS_GOT_WORSE: i32 = 1;
const ERROR: i32 = 2;

#[derive(Args)]
#[command(after_help = "Exit status: 1 if --fail-on applies, 2 after an error, and else 0.")]
#[command(group(ArgGroup::new("code").conflicts_with_all(["sort", "since", "fail_on", "json"])))]
pub(super) struct Options {
    /// Programs, libraries, objects, archives or code objects, or directories to search for them
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Only the kernels whose name or symbol has this text in it
    #[arg(long = "match", value_name = "TEXT")]
    text: Option<String>,
    /// Only the code for these GPUs, such as gfx1100 or gfx90a:xnack+, with commas between
    #[arg(long = "gpu", value_name = "TARGET", value_delimiter = ',')]
    gpus: Vec<String>,
    /// Order by this column, the worst first [default: size]
    #[arg(long, value_name = "COLUMN", ignore_case = true)]
    sort: Option<Column>,
    /// Print the kernels' assembly, with source lines if there is debug information
    #[arg(long, group = "code")]
    asm: bool,
    /// Write the code objects into this directory
    #[arg(long, value_name = "DIR", group = "code")]
    extract: Option<PathBuf>,
    /// Show only what is new, gone or changed since this earlier file or directory
    #[arg(long, value_name = "OLD")]
    since: Option<PathBuf>,
    /// End with status 1 if a kernel has got worse in one of these. Without --since, every kernel counts as new
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    fail_on: Vec<Concern>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The kernels to which one word of `--fail-on` applies.
type Failure<'a> = (Concern, Vec<Row<'a>>);

/// Returns the exit status. An error must not give 1, which means that `--fail-on` applies.
pub(super) fn run(machine: &dyn Machine, options: &Options) -> i32 {
    carry_out(machine, options).unwrap_or_else(|error| {
        print_error(safe(&error).render("hipshim", "error"));
        ERROR
    })
}

fn carry_out(machine: &dyn Machine, options: &Options) -> Result<i32> {
    if options.since.is_none() && options.fail_on == [Concern::Occupancy] {
        let error = Diagnostic::new("--fail-on occupancy has nothing to compare with");
        return Err(error.fix("name an earlier build with --since"));
    }
    let choice = &Choice::new(options.text.clone(), &options.gpus)?;
    let progress = &Progress::start(false);
    let reader = Reader {
        machine,
        choice,
        progress,
    };
    let paths = Vec::from_iter(options.paths.iter().map(Path::from_native));
    let show = |text: String| progress.suspend(|| print(text));
    let notes = if options.asm {
        assembly::print(&reader, &paths, &|found, text| {
            show(screen::assembly(found, text))
        })?
    } else if let Some(dir) = &options.extract {
        let dir = Path::from_native(dir);
        extract::write(&reader, &paths, &dir, &|file| show(printable(file) + "\n"))?
    } else {
        let survey = Survey::of(&reader, &paths)?;
        return match &options.since {
            Some(old) => compare(&reader, old, &survey, options),
            None => list(&survey, options),
        };
    };
    conclude(&notes, false).map(|()| 0)
}

fn list(survey: &Survey, options: &Options) -> Result<i32> {
    conclude(&survey.notes, false)?;
    let rows = survey.sorted(options.sort.unwrap_or(Column::Size));
    let failures = failures(options, |concern| {
        let failing = rows.iter().filter(|it| concern.is_worse(None, it.kernel));
        failing.copied().collect()
    });
    match options.json {
        true => json::print(survey, &rows, None, &failures)?,
        false => Screen::for_survey(survey).list(survey, &rows)?,
    }
    Ok(verdict(&failures, "with").max(status_of(survey)))
}

fn compare(reader: &Reader, old: &PathBuf, new: &Survey, options: &Options) -> Result<i32> {
    let progress = &Progress::start(false);
    let old = &Survey::of(
        &Reader {
            progress,
            ..*reader
        },
        &[Path::from_native(old)],
    )?;
    // The kernels that match may all be new, or all be gone.
    conclude(&new.notes, old.notes.why_nothing.is_none())?;
    conclude(&old.notes, true).map_err(|it| it.note("that is about the argument of --since"))?;
    let changes = changes::between(old, new, options.sort);
    let failures = failures(options, |concern| {
        let failing = changes.iter().filter(|it| it.is_worse_in(concern));
        failing.map(|it| it.row).collect()
    });
    match options.json {
        true => json::print(new, &[], Some((old, &changes)), &failures)?,
        false => Screen::for_survey(new).changes(old, new, &changes, options.text.is_none())?,
    }
    Ok(verdict(&failures, "with worse")
        .max(status_of(old))
        .max(status_of(new)))
}

/// Prints the remarks, or fails with them if there is nothing to show.
fn conclude(notes: &Notes, may_match_nothing: bool) -> Result<()> {
    let is_accepted = may_match_nothing && notes.has_kernels;
    if let Some(error) = notes.why_nothing.clone().filter(|_| !is_accepted) {
        return Err(error.notes(notes.remarks.iter().map(|it| it.message.clone())));
    }
    for remark in &notes.remarks {
        print_error(safe(remark).render("hipshim", "note"));
    }
    Ok(())
}

fn failures<'a>(options: &Options, failing: impl Fn(Concern) -> Vec<Row<'a>>) -> Vec<Failure<'a>> {
    let named = Concern::value_variants()
        .iter()
        .filter(|it| options.fail_on.contains(it));
    let all = named.map(|concern| (*concern, failing(*concern)));
    all.filter(|(_, rows)| !rows.is_empty()).collect()
}

fn verdict(failures: &[Failure], preposition: &str) -> i32 {
    for (concern, rows) in failures {
        let kernels = counted(rows.len() as u64, "kernel");
        let first = format!(
            "{} for {}",
            rows[0].name.shortened(100),
            rows[0].place.target
        );
        let message = format!("{kernels} {preposition} {concern}, such as {first}");
        print_error(safe(&Diagnostic::new(message)).render("hipshim", "error"));
    }
    if failures.is_empty() {
        0
    } else {
        HAS_GOT_WORSE
    }
}

fn status_of(survey: &Survey) -> i32 {
    if survey.notes.is_incomplete { ERROR } else { 0 }
}

/// Escapes a diagnostic, since its text may come from an inspected file.
fn safe(diagnostic: &Diagnostic) -> Diagnostic {
    Diagnostic {
        message: printable(&diagnostic.message),
        notes: diagnostic.notes.iter().map(printable).collect(),
        fix: diagnostic.fix.as_ref().map(printable),
    }
}
