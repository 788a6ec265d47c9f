//! `hipshim`: the commands for people and scripts.

#[cfg(unix)]
mod cache;
mod doctor;
mod explain;
mod explanation;
mod inspect;
mod kernel_table;
mod kernels;
mod list;
mod manual;
#[cfg(test)]
mod tests;
mod timings;

use std::ffi::OsString;
use std::path::PathBuf;

use bstr::BString;
use clap::{CommandFactory, Parser, Subcommand};

use crate::base::path::to_os_string;
use crate::base::{Path, Result};
use crate::machine::Machine;
use crate::machine::real::RealMachine;
use crate::process::capture::RealProbe;
use crate::process::streams::{print, print_error};
use crate::tools::{compdb, env, overlay};

/// Shows, checks and pins the ROCm install that hipcc uses.
#[derive(Parser)]
#[command(name = "hipshim", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show what hipcc would run for these arguments, and why. Compiles nothing
    Explain(explain::Options),
    /// Check that a HIP program can be built, and say how to fix what is wrong
    Doctor {
        /// Check this CMake build directory instead: its compilers, packages and environment
        #[arg(value_name = "BUILD_DIR")]
        build: Option<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show the device code in files or directories, and whether it will run on a GPU
    Inspect(inspect::Options),
    /// List the kernels in files with their registers, occupancy and size; compare, disassemble or extract them
    Kernels(kernels::Options),
    /// Show where a build's time and memory went, from the file that HIPSHIM_TIMINGS named
    Timings(timings::Options),
    /// List every install, and mark the active one
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print an environment, module file or toolchain file that pins the detected install
    Env {
        /// The language to print it in
        #[arg(long, value_enum, default_value = env::DEFAULT_FORMAT)]
        format: env::Format,
    },
    /// Make a directory into one whole ROCm root, out of the detected parts, or refresh it
    Overlay(overlay::Options),
    /// Make an overlay, and the shell or module file with which a team activates it
    Setup {
        #[command(flatten)]
        team: overlay::team::Team,
        #[command(flatten)]
        options: overlay::Options,
    },
    /// Turn a compile database made with hipcc into the real clang commands
    Compdb {
        /// The database, or the directory that holds it
        #[arg(default_value = "compile_commands.json")]
        input: PathBuf,
        /// Write to this file, or into this directory, instead of to standard output
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// Show what the cache holds, and what it has served
    Cache {
        /// Remove every entry
        #[arg(long)]
        clear: bool,
        /// Set the counts to zero, and keep the entries
        #[arg(long)]
        reset: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Do one job on a farm's worker. distcc or the Remote Execution server runs this
    Work {
        /// The job
        #[arg(short = 'c', value_name = "PARCEL")]
        parcel: PathBuf,
        /// The file for its result
        #[arg(short = 'o', value_name = "ANSWER")]
        answer: PathBuf,
    },
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print a manual page
    Man {
        /// The program that it describes
        #[arg(value_enum, default_value = "hipshim")]
        program: manual::Page,
    },
}

pub(crate) fn run(machine: &RealMachine, arguments: &[BString]) -> Result<i32> {
    let probe = &RealProbe(machine.settings());
    let mut words = vec![OsString::from("hipshim")];
    words.extend(arguments.iter().map(|word| to_os_string(word)));
    match Cli::parse_from(words).command {
        Command::Explain(options) => explain::run(machine, probe, options)?,
        Command::Doctor { build, json } => {
            return doctor::run(machine, probe, build.map(Path::from_native), json);
        }
        Command::Inspect(options) => return Ok(inspect::run(machine, probe, &options)),
        Command::Kernels(options) => return Ok(kernels::run(machine, &options)),
        Command::Timings(options) => timings::run(machine, &options)?,
        Command::List { json } => list::run(machine, json)?,
        Command::Env { format } => {
            let script = env::pin(machine, probe, format)?;
            for warning in script.warnings {
                print_error(warning.render("hipshim", "warning"));
            }
            print(script.text)?;
        }
        Command::Overlay(options) => {
            print_overlay(overlay::update(machine, probe, &options, None)?)?;
        }
        Command::Setup { team, options } => {
            let team = team.checked(machine)?;
            print_overlay(overlay::update(machine, probe, &options, Some(team))?)?;
        }
        Command::Compdb { input, output } => {
            let input = Path::from_native(input);
            if let Some(database) = compdb::rewrite(machine, probe, &input, output.as_deref())? {
                print(database)?;
            }
        }
        #[cfg(unix)]
        Command::Cache { clear, reset, json } => cache::run(machine, clear, reset, json)?,
        #[cfg(windows)]
        Command::Cache { .. } => {
            let message = "the cache is not available on Windows";
            return Err(crate::base::diagnostic::Diagnostic::new(message));
        }
        #[cfg(unix)]
        Command::Work { parcel, answer } => crate::farm::work::run(machine, &parcel, &answer)?,
        #[cfg(windows)]
        Command::Work { .. } => {
            return Err(crate::base::Diagnostic::new(
                "the farm does not apply on Windows",
            ));
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hipshim", &mut script);
            print(script)?;
        }
        Command::Man { program } => print(manual::render(program, Cli::command())?)?,
    }
    Ok(0)
}

fn print_overlay(summary: overlay::Summary) -> Result<()> {
    for warning in summary.warnings {
        print_error(warning.render("hipshim", "warning"));
    }
    let (dir, entries, source) = (summary.dir, summary.entries, summary.source);
    let version = summary.version.map_or(String::new(), |it| format!(" {it}"));
    let mut text =
        format!("{dir} is a ROCm root of {entries} entries, with HIP{version} from {source}\n");
    text.extend(summary.prefixes.iter().map(|it| format!("  and {it}\n")));
    text.extend(summary.changes.iter().map(|it| format!("Changed: {it}\n")));
    text.extend(summary.activation.map(|it| format!("To use it: {it}\n")));
    print(text)
}
