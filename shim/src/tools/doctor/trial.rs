//! Builds a tiny program as `hipcc` would.
#![allow(clippy::disallowed_methods)]

use std::time::Duration;
use std::{fs, io};

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

use crate::backend::invoked_as::InvokedAs;
use crate::backend::vendor::{self, Command};
use crate::base::{Diagnostic, Path, Result};
use crate::fast;
use crate::fast::speedups::Speedups;
use crate::machine::probe::Answer;
use crate::machine::{Machine, Probe};
use crate::plan::{Plan, Targets};
use crate::process::capture::capture;
use crate::process::launch::defer_signals;
use crate::process::scratch;
use crate::run::fallback::Fallback;
use crate::run::plain;

const KERNEL: &str = include_str!("trial.hip");

const SMALL_KERNEL: &str = "#include <hip/hip_runtime.h>\n__global__ void probe() {}\n";

const BUILD_TIME: Duration = Duration::from_secs(300);
const SHOWN_LINES: usize = 6;

/// A trial that was built. Its program is removed when it is dropped.
pub(super) struct Trial {
    pub targets: Option<Targets>,
    pub program: Path,
    _scratch: TempDir,
}

pub(super) fn build(machine: &dyn Machine, probe: &dyn Probe) -> Result<Trial> {
    let (scratch, source) = write_source(KERNEL).map_err(cannot_write)?;
    let program = source.parent().join(machine.os().program("probe"));
    let arguments = [source.to_word(), "-o".into(), program.to_word()];
    let mut plan = plan(machine, probe, &arguments)?;
    plan.launcher = None;
    // Called only for its error: an invalid speed-up setting would stop a real compile too.
    Speedups::for_plan(machine, &plan)?;

    let mut command = plain::compiler(machine, &plan).command(&plan.arguments.compact());
    command.env("TMPDIR", scratch.path());
    let Some(answer) = capture(command, BUILD_TIME) else {
        let cause = "it does not start, or does not end";
        return Err(Diagnostic::cannot("run", &plan.compiler, cause));
    };
    if !answer.success {
        return Err(does_not_build(&answer));
    }
    Ok(Trial {
        targets: plan.targets,
        program,
        _scratch: scratch,
    })
}

/// Compiles a kernel on the farm and describes the outcome, or says that the farm does not apply.
/// `None` if no farm is set.
pub(super) fn send(machine: &dyn Machine, probe: &dyn Probe) -> Result<Option<String>> {
    let _deferral = defer_signals()?;
    let (_scratch, source) = write_source(SMALL_KERNEL).map_err(cannot_write)?;
    let object = source.parent().join("probe.o");
    let arguments = ["-c".into(), source.to_word(), "-o".into(), object.to_word()];
    let plan = plan(machine, probe, &arguments)?;
    let Some(speedups) = Speedups::for_plan(machine, &plan)?.and_then(Speedups::farm_alone) else {
        return Ok(None);
    };
    match speedups.obstacle {
        Some(Fallback::OtherDriver(name)) => return Ok(Some(format!("does not apply to {name}"))),
        Some(Fallback::Windows) => return Ok(Some("does not apply on Windows".to_owned())),
        _ => {}
    }
    fast::try_farm(machine, &plan, &speedups)?;
    Ok(Some("has compiled a trial kernel".to_owned()))
}

/// Gives a new directory, and the source in it.
fn write_source(text: &str) -> io::Result<(TempDir, Path)> {
    let scratch = scratch::dir()?;
    let source = scratch.path().join("probe.hip");
    fs::write(&source, text)?;
    Ok((scratch, Path::from_native(source)))
}

fn plan(machine: &dyn Machine, probe: &dyn Probe, arguments: &[BString]) -> Result<Plan> {
    let backend = Command::parse(machine, InvokedAs::Hipcc, arguments)?.backend(machine)?;
    vendor::plan(machine, probe, &*backend)
}

/// Reports only an error from the dynamic loader. An error from the runtime may just mean that
/// there is no GPU.
pub(super) fn check_start(probe: &dyn Probe, program: &Path) -> Option<Diagnostic> {
    const LOADER_ERROR: &str = "error while loading shared libraries: ";
    let answer = probe.ask(program, &[])?;
    let (_, cause) = answer.stderr.split_once_str(LOADER_ERROR)?;
    let fix = "link with -frtlib-add-rpath, or put the library's directory on LD_LIBRARY_PATH, \
               as hipshim setup and hipshim env do";
    let problem = Diagnostic::new("the trial program builds, but does not start");
    Some(problem.note(cause.trim_ascii().to_str_lossy()).fix(fix))
}

fn cannot_write(error: io::Error) -> Diagnostic {
    Diagnostic::cannot(
        "write a trial program in",
        scratch::parent().display(),
        error,
    )
}

fn does_not_build(answer: &Answer) -> Diagnostic {
    let output = answer.stderr.lines().chain(answer.stdout.lines());
    let lines: Vec<String> = output.map(|line| line.as_bstr().to_string()).collect();
    let is_error = |line: &String| line.contains("error") || line.contains("cannot");
    let first_error = lines.iter().position(is_error).unwrap_or(0);
    Diagnostic::new("the trial kernel does not build")
        .notes(lines.into_iter().skip(first_error).take(SHOWN_LINES))
        .fix("see the whole command with: hipshim explain -- kernel.hip")
}
