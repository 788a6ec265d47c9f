//! Runs the compiler. On Unix its last run replaces us, unless something has to follow it.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread;

use bstr::BString;
use tempfile::TempPath;

use super::program::Program;
use super::{native, scratch};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::path::Path;
use crate::base::quoting::Dialect;
pub use native::Status;

/// One command.
pub struct Run<'a> {
    pub program: &'a Program,
    pub arguments: &'a [BString],
    /// The same without response files, to be written to one of ours if the system finds the command
    /// too long. `None` for a program that reads no response file.
    pub expanded: Option<&'a dyn Fn() -> Vec<BString>>,
}

/// What becomes of a command's output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Shown,
    /// Its standard output comes back.
    Captured,
    /// The same, and its messages are dropped.
    CapturedQuietly,
}

/// Until the result is dropped, a signal ends our children and not us.
pub fn defer_signals() -> Result<native::Deferral> {
    let cannot_watch = |error| Diagnostic::new(format!("cannot watch for signals: {error}"));
    native::Deferral::start().map_err(cannot_watch)
}

/// Runs commands in turn. Once it watches, a signal goes to the running one, and ends us only when
/// this is dropped. So it has to outlive every temporary file.
#[derive(Default)]
pub struct Runner {
    deferral: Option<native::Deferral>,
}

impl Runner {
    /// To be called before a temporary file is made.
    pub fn watch(&mut self) -> Result<()> {
        if self.deferral.is_none() {
            self.deferral = Some(defer_signals()?);
        }
        Ok(())
    }

    /// Waits for the command. Gives its standard output, if that is captured.
    pub fn run(&mut self, run: &Run, output: Output) -> Result<(Status, Vec<u8>)> {
        self.watch()?;
        spawn_and_wait(run, output)
            .map_err(|error| Diagnostic::cannot("run", run.program.name(), error))
    }

    /// The command takes our place, unless we are watching.
    pub fn run_last(&mut self, run: &Run) -> Result<Status> {
        #[cfg(unix)]
        if self.deferral.is_none() {
            let error = native::replace_process(run.program.command(run.arguments));
            if !is_too_long(&error) {
                return Err(Diagnostic::cannot("run", run.program.name(), error));
            }
        }
        Ok(self.run(run, Output::Shown)?.0)
    }
}

fn spawn_and_wait(run: &Run, output: Output) -> io::Result<(Status, Vec<u8>)> {
    let (mut child, _response_file) = spawn(run, output)?;
    let Some(mut stdout) = child.stdout.take() else {
        return Ok((Status(native::wait(&mut child)?), Vec::new()));
    };
    let reader = thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        stdout.read_to_end(&mut bytes).map(|_| bytes)
    })?;
    let status = Status(native::wait(&mut child)?);
    // What the signal has spared may still hold the pipe.
    if status.is_signal() {
        return Ok((status, Vec::new()));
    }
    let bytes = reader.join().map_err(|_| io::ErrorKind::BrokenPipe)??;
    Ok((status, bytes))
}

fn spawn(run: &Run, output: Output) -> io::Result<(Child, Option<TempPath>)> {
    let start = |arguments: &[BString]| native::spawn(output.of(run.program.command(arguments)));
    match start(run.arguments) {
        Err(error) if is_too_long(&error) => {}
        outcome => return Ok((outcome?, None)),
    }
    let Some(expanded) = run.expanded else {
        return Err(io::Error::other("the command is too long for this system"));
    };
    let (file, arguments) = spill(&expanded())?;
    Ok((start(&arguments)?, Some(file)))
}

fn is_too_long(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::ArgumentListTooLong
}

impl Output {
    fn of(self, mut command: Command) -> Command {
        if self != Self::Shown {
            command.stdout(Stdio::piped());
        }
        if self == Self::CapturedQuietly {
            command.stdin(Stdio::null()).stderr(Stdio::null());
        }
        command
    }
}

/// Writes the arguments to a temporary response file, and returns the arguments that stand for it.
fn spill(words: &[BString]) -> io::Result<(TempPath, Vec<BString>)> {
    // Compiler caches read only the GNU dialect, so the other is kept for what GNU cannot express.
    let has_empty_word = words.iter().any(|word| word.is_empty());
    let dialect = if has_empty_word {
        Dialect::Windows
    } else {
        Dialect::Gnu
    };
    let content = bstr::join("\n", words.iter().map(|word| dialect.quote(word)));
    let explain = |error| io::Error::other(format!("the command needs a response file: {error}"));
    let mut file = scratch::file(".rsp").map_err(explain)?;
    file.write_all(&content).map_err(explain)?;

    let mut arguments: Vec<BString> = Vec::new();
    if has_empty_word {
        arguments.push("--rsp-quoting=windows".into());
    }
    arguments.push(Path::from_native(file.path()).after("@"));
    Ok((file.into_temp_path(), arguments))
}
