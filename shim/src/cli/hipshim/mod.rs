//! `hipshim`: the commands for people and scripts.

mod cache;
mod compdb;
mod doctor;
mod env;
mod list;
mod manual;
mod overlay;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::path::PathBuf;

use bstr::BString;
use clap::{CommandFactory, Parser, Subcommand};
use serde_json::{Value, json};

use super::print;
use super::report::explain::Explanation;
use super::report::{SCHEMA_VERSION, parts};
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::persona::Persona;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::{Path, to_os_string};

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
    Explain {
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Explain hipcxx instead of hipcc
        #[arg(long)]
        hipcxx: bool,
        /// The compiler's arguments
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
    /// Check that a HIP program can be built, and say how to fix what is wrong
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List every install, and mark the active one
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print an environment, module file or toolchain file that pins the detected install
    Env {
        /// The language to print it in
        #[arg(long, value_enum, default_value = if cfg!(windows) { "powershell" } else { "sh" })]
        format: env::Format,
    },
    /// Make a folder into one ordinary ROCm root, out of the detected parts
    Overlay {
        /// The folder; it is made if need be
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Turn a compile database made with hipcc into the real clang commands
    Compdb {
        /// The database, or the folder that holds it
        #[arg(default_value = "compile_commands.json")]
        input: PathBuf,
        /// Write here instead of to standard output
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Show the size and the hits of the header cache
    Cache {
        /// Remove every entry
        #[arg(long)]
        clear: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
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

pub fn run(machine: &dyn Machine, arguments: &[BString]) -> Result<i32> {
    let words = arguments.iter().map(|word| to_os_string(word));
    match Cli::parse_from([OsString::from("hipshim")].into_iter().chain(words)).command {
        Command::Explain {
            json,
            hipcxx,
            arguments,
        } => {
            let arguments: Vec<BString> = arguments
                .into_iter()
                .map(|word| word.into_encoded_bytes().into())
                .collect();
            explain(
                machine,
                if hipcxx {
                    Persona::Hipcxx
                } else {
                    Persona::Hipcc
                },
                &arguments,
                json,
            )?;
        }
        Command::Doctor { json } => return doctor::run(machine, json),
        Command::List { json } => list::run(machine, json)?,
        Command::Env { format } => print(env::render(machine, format)?)?,
        Command::Overlay { folder } => overlay::run(machine, &Path::from_native(folder))?,
        Command::Compdb { input, output } => compdb::run(
            machine,
            &Path::from_native(input),
            output.map(Path::from_native),
        )?,
        Command::Cache { clear, json } => cache::run(machine, clear, json)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hipshim", &mut script);
            print(script)?;
        }
        Command::Man { program } => print(manual::render(program, Cli::command())?)?,
    }
    Ok(0)
}

fn print_json(value: &Value) -> Result<()> {
    print(format!("{value:#}\n"))
}

/// The folder of our four programs.
fn own_folder(machine: &dyn Machine) -> Result<Path> {
    machine
        .own_path()
        .map(|program| program.parent())
        .ok_or_else(|| Diagnostic::new("cannot tell where hipshim is installed"))
}

/// A file to fill and then rename into place. It gets the permissions of any new file.
fn new_file_in(folder: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    let create = |path: &std::path::Path| std::fs::File::create_new(path);
    tempfile::Builder::new()
        .prefix(".hipshim-")
        .make_in(folder.to_native(), create)
}

/// Shows as much as is known, then fails as the compiler would.
fn explain(
    machine: &dyn Machine,
    persona: Persona,
    arguments: &[BString],
    as_json: bool,
) -> Result<()> {
    let read = Invocation::read(machine, persona, arguments)
        .and_then(|call| Ok((Install::for_call(machine, &call)?, call)));
    let (install, call) = match read {
        Ok(read) => read,
        Err(error) if as_json => {
            print_json(
                &json!({"schema_version": SCHEMA_VERSION, "error": parts::diagnostic_json(&error)}),
            )?;
            return Err(error);
        }
        Err(error) => return Err(error),
    };
    let explanation = Explanation::new(machine, &call, &install);
    if as_json {
        print_json(&explanation.json())?
    } else {
        print(explanation.text())?
    }
    explanation.plan.map(drop)
}
