//! Runs the compiler. On Unix its last run replaces us, unless something has to follow it.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;

use bstr::BString;
use tempfile::TempPath;

use super::program::Program;
use super::{native, scratch};
use crate::base::quoting::Dialect;
use crate::base::{Diagnostic, Path, Result};
pub(crate) use native::{Deferral, exit_code};

/// One command.
pub(crate) struct Run<'a> {
    pub program: &'a Program,
    pub arguments: &'a [BString],
    /// `None` for a program that reads no arguments from a file.
    pub overflow: Option<Overflow<'a>>,
}

/// What is written to a file of ours, if the system finds a command too long.
#[derive(Clone, Copy)]
pub(crate) enum Overflow<'a> {
    /// The arguments without response files, for clang's `@`.
    ResponseFile(&'a dyn Fn() -> Vec<BString>),
    /// The arguments as they are, for nvcc's `--options-file`.
    OptionsFile,
}

/// What becomes of a command's output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Output {
    Shown,
    /// Its standard output comes back.
    Captured,
    /// Its standard output comes back, and its standard error is dropped.
    CapturedQuietly,
    /// Its standard error comes back.
    MessagesCaptured,
    /// Its standard error comes back, and its standard output is dropped.
    OnlyMessagesCaptured,
}

/// Until the result is dropped, a signal ends our children and not us. So the result has to outlive
/// every temporary file.
pub(crate) fn defer_signals() -> Result<Deferral> {
    let cannot_watch = |error| Diagnostic::new(format!("cannot watch for signals: {error}"));
    Deferral::start().map_err(cannot_watch)
}

/// Waits for the command. Gives its standard output, if that is captured.
pub(crate) fn run(run: &Run, output: Output) -> Result<(ExitStatus, Vec<u8>)> {
    let _deferral = defer_signals()?;
    spawn_and_wait(run, output)
        .map_err(|error| Diagnostic::cannot("run", run.program.name(), error))
}

/// The command takes our place, unless signals are deferred for the sake of temporary files.
pub(crate) fn run_last(command: &Run) -> Result<ExitStatus> {
    #[cfg(unix)]
    if !Deferral::is_in_force() {
        let error = native::replace_process(command.program.command(command.arguments));
        if !is_too_long(&error) {
            return Err(Diagnostic::cannot("run", command.program.name(), error));
        }
    }
    Ok(run(command, Output::Shown)?.0)
}

/// As `run_last`, but it always returns, so that the command's product can be looked at.
pub(crate) fn run_and_stay(command: &Run) -> Result<ExitStatus> {
    #[cfg(unix)]
    if !Deferral::is_in_force() {
        match native::stand_by(command.program.command(command.arguments)) {
            Err(error) if is_too_long(&error) => {}
            Err(error) => return Err(Diagnostic::cannot("run", command.program.name(), error)),
            Ok(status) => return Ok(status),
        }
    }
    Ok(run(command, Output::Shown)?.0)
}

fn spawn_and_wait(run: &Run, output: Output) -> io::Result<(ExitStatus, Vec<u8>)> {
    let (mut child, _response_file) = spawn(run, output)?;
    let stdout = child
        .stdout
        .take()
        .map(|it| Box::new(it) as Box<dyn Read + Send>);
    let Some(mut stream) = stdout.or(child.stderr.take().map(|it| Box::new(it) as _)) else {
        return Ok((native::wait(&mut child)?, Vec::new()));
    };
    let reader = thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).map(|_| bytes)
    })?;
    let status = native::wait(&mut child)?;
    // After a signal, a surviving descendant may still hold the pipe open, so do not wait for the reader.
    if status.code().is_none() {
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
    let (file, arguments) = match run.overflow {
        Some(Overflow::ResponseFile(expanded)) => response_file(&expanded())?,
        Some(Overflow::OptionsFile) => options_file(run.arguments)?,
        None => return Err(io::Error::other("the command is too long for this system")),
    };
    Ok((start(&arguments)?, Some(file)))
}

fn is_too_long(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::ArgumentListTooLong
}

impl Output {
    fn of(self, mut command: Command) -> Command {
        match self {
            Self::Shown => &mut command,
            Self::Captured => command.stdout(Stdio::piped()),
            Self::CapturedQuietly => command
                .stdin(Stdio::null())
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
            Self::MessagesCaptured => command.stdin(Stdio::null()).stderr(Stdio::piped()),
            Self::OnlyMessagesCaptured => command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::piped()),
        };
        command
    }
}

/// Writes the arguments to a temporary response file, and returns the arguments that stand for it.
fn response_file(words: &[BString]) -> io::Result<(TempPath, Vec<BString>)> {
    // Compiler caches read only the GNU dialect, so the Windows dialect is used only for an empty
    // argument, which GNU's cannot express.
    let has_empty_word = words.iter().any(|word| word.is_empty());
    let dialect = if has_empty_word {
        Dialect::Windows
    } else {
        Dialect::Gnu
    };
    let file = spill(words, dialect)?;

    let mut arguments: Vec<BString> = Vec::new();
    if has_empty_word {
        arguments.push("--rsp-quoting=windows".into());
    }
    arguments.push(Path::from_native(&file).after("@"));
    Ok((file, arguments))
}

/// nvcc drops every quote in an options file, so the arguments up to the last one that contains a quote
/// stay on the command line.
fn options_file(words: &[BString]) -> io::Result<(TempPath, Vec<BString>)> {
    let last_quoted = words.iter().rposition(|word| word.contains(&b'"'));
    let (kept, rest) = words.split_at(last_quoted.map_or(0, |index| index + 1));
    let dialect = if cfg!(windows) {
        Dialect::Windows
    } else {
        Dialect::DoubleQuotes
    };
    let file = spill(rest, dialect)?;
    let option = Path::from_native(&file).after("--options-file=");
    Ok((file, [kept, &[option]].concat()))
}

fn spill(words: &[BString], dialect: Dialect) -> io::Result<TempPath> {
    let content = bstr::join("\n", words.iter().map(|word| dialect.quote(word)));
    let explain = |error| io::Error::other(format!("the command needs a response file: {error}"));
    let mut file = scratch::file(".rsp").map_err(explain)?;
    file.write_all(&content).map_err(explain)?;
    Ok(file.into_temp_path())
}
