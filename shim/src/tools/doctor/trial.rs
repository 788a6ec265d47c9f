//! Builds a tiny program as `hipcc` would.
#![allow(clippy::disallowed_methods)]

use std::time::Duration;
use std::{fs, io};

use bstr::ByteSlice;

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

/// A trial that was built.
pub struct Trial {
    pub targets: Option<Targets>,
    pub program: Path,
    pub does_not_start: Option<Diagnostic>,
}

/// Hands the program to `with_trial`, and removes it afterwards.
pub fn build(
    machine: &dyn Machine,
    probe: &dyn Probe,
    with_trial: impl FnOnce(Trial),
) -> Result<()> {
    let _deferral = defer_signals()?;
    let scratch = scratch::dir().map_err(cannot_write)?;
    let dir = Path::from_native(scratch.path());
    let source = dir.join("probe.hip");
    let program = dir.join(machine.os().program("probe"));
    fs::write(source.to_native(), KERNEL).map_err(cannot_write)?;

    let arguments = [source.to_word(), "-o".into(), program.to_word()];
    let backend = Command::parse(machine, InvokedAs::Hipcc, &arguments)?.backend(machine)?;
    let plan = Plan {
        launcher: None,
        ..vendor::plan(machine, probe, &*backend)?
    };
    // A wrong setting for the speed-ups stops a compile too.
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
    with_trial(Trial {
        targets: plan.targets,
        does_not_start: check_start(probe, &program),
        program,
    });
    Ok(())
}

/// Says what the farm has done, or that it does not apply. `None` if none is named.
pub fn send(machine: &dyn Machine, probe: &dyn Probe) -> Result<Option<String>> {
    let _deferral = defer_signals()?;
    let scratch = scratch::dir().map_err(cannot_write)?;
    let dir = Path::from_native(scratch.path());
    let source = dir.join("probe.hip");
    fs::write(source.to_native(), SMALL_KERNEL).map_err(cannot_write)?;

    let arguments = [
        "-c".into(),
        source.to_word(),
        "-o".into(),
        dir.join("probe.o").to_word(),
    ];
    let backend = Command::parse(machine, InvokedAs::Hipcc, &arguments)?.backend(machine)?;
    let plan = vendor::plan(machine, probe, &*backend)?;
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

/// Only the loader's failure counts. The runtime's own may just mean that there is no GPU.
fn check_start(probe: &dyn Probe, program: &Path) -> Option<Diagnostic> {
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
