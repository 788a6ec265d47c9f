//! Starts processes. On Unix the compiler replaces us, unless a file of ours has to be removed after it.
#![allow(clippy::disallowed_methods)]

#[cfg(unix)]
pub mod signals;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use bstr::{BString, ByteSlice};
use tempfile::TempPath;
#[cfg(unix)]
use unix as native;
#[cfg(unix)]
pub use unix::prepare_process;
#[cfg(windows)]
use windows as native;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::{Path, to_os_string};
use crate::base::probe::Answer;
use crate::base::quoting::Dialect;
use crate::base::vars;
use crate::plan::Plan;

/// A GPU tool can hang on a broken driver.
const ANSWER_TIME: Duration = Duration::from_secs(30);

/// Refuses to start a compiler that has led back to us. `HIPSHIM_CALLERS` lists those on the way here.
pub fn check_for_loop(machine: &dyn Machine, compiler: Option<&Path>) -> Result<()> {
    const MAX_CALLERS: usize = 8;
    let callers = machine.variable(vars::HIPSHIM_CALLERS).unwrap_or_default();
    let callers: Vec<Path> = callers.lines().map(|line| machine.path(line)).collect();
    if callers.len() < MAX_CALLERS && !callers.iter().any(|caller| Some(caller) == compiler) {
        return Ok(());
    }
    let chain: Vec<String> = callers.iter().map(|caller| format!("'{caller}'")).collect();
    Err(Diagnostic::new(format!("compiler loop: hipshim ran {}, which ran hipshim again", chain.join(", then ")))
        .fix("set HIP_CLANG_PATH to a real clang's folder, and HIP_CLANG_LAUNCHER to a real launcher or to nothing"))
}

/// A command whose callee can tell that we started it.
fn command(machine: &dyn Machine, programs: &[BString], arguments: &[BString]) -> Command {
    let mut command = Command::new(to_os_string(&programs[0]));
    command.args(
        programs[1..]
            .iter()
            .chain(arguments)
            .map(|word| to_os_string(word)),
    );
    let callers = machine
        .variable(vars::HIPSHIM_CALLERS)
        .into_iter()
        .chain(programs.iter().cloned());
    command.env(
        vars::HIPSHIM_CALLERS,
        to_os_string(&bstr::join("\n", callers)),
    );
    command
}

/// The plan's compiler with other arguments, and the plan's environment.
pub fn compiler_command(machine: &dyn Machine, plan: &Plan, arguments: &[BString]) -> Command {
    let mut command = command(machine, &plan.programs(), arguments);
    command.envs(
        plan.environment
            .iter()
            .map(|(name, value)| (name, to_os_string(value))),
    );
    command
}

/// Runs the plan, and returns the exit code if we are still here afterwards.
pub fn run(machine: &dyn Machine, plan: &Plan) -> Result<i32> {
    let cannot_run = |error: io::Error| Diagnostic::cannot("run", &plan.programs()[0], error);
    if let Some(code) =
        native::run_unless_too_long(compiler_command(machine, plan, &plan.arguments.compact()))
            .map_err(cannot_run)?
    {
        return Ok(code);
    }
    native::run_with_file(|| {
        let (file, arguments) = spill(&plan.arguments.expanded())?;
        Ok((compiler_command(machine, plan, &arguments), file))
    })
    .map_err(cannot_run)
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
    let write = || -> io::Result<TempPath> {
        let mut file = tempfile::Builder::new()
            .prefix("hipshim-")
            .suffix(".rsp")
            .tempfile_in(temporary_folder())?;
        file.write_all(&bstr::join(
            "\n",
            words.iter().map(|word| dialect.quote(word)),
        ))?;
        Ok(file.into_temp_path())
    };
    let file = write()
        .map_err(|error| io::Error::other(format!("the command needs a response file: {error}")))?;
    let quoting = has_empty_word.then(|| BString::from("--rsp-quoting=windows"));
    let arguments = quoting
        .into_iter()
        .chain([Path::from_native(&file).after("@")])
        .collect();
    Ok((file, arguments))
}

/// An empty `TMPDIR` must not mean the current folder.
pub fn temporary_folder() -> std::path::PathBuf {
    Some(std::env::temp_dir())
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or_else(|| "/tmp".into())
}

pub fn ask(machine: &dyn Machine, program: &Path, arguments: &[BString]) -> Option<Answer> {
    capture(
        command(machine, &[program.to_word()], arguments),
        ANSWER_TIME,
    )
}

/// Runs a command with no input and collects its output. `None` if it cannot start or takes too long.
pub fn capture(mut command: Command, limit: Duration) -> Option<Answer> {
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .ok()?;
    let deadline = Instant::now() + limit;
    let streams = [drain(child.stdout.take()), drain(child.stderr.take())];
    let [stdout, stderr] = streams.map(|stream| {
        stream
            .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            .ok()
    });
    if stdout.is_none() || stderr.is_none() {
        let _ = child.kill();
    }
    let success = child.wait().ok()?.success();
    Some(Answer {
        success,
        stdout: stdout?,
        stderr: stderr?,
    })
}

fn drain(stream: Option<impl Read + Send + 'static>) -> mpsc::Receiver<BString> {
    let (sender, receiver) = mpsc::channel();
    // If no thread can be had, the sender is dropped and the caller sees that.
    let _ = std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        if stream.is_some_and(|mut stream| stream.read_to_end(&mut bytes).is_ok()) {
            let _ = sender.send(bytes.into());
        }
    });
    receiver
}
