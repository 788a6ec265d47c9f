//! Runs the trial program's kernel on each GPU, and says why a GPU cannot be used.
#![allow(clippy::disallowed_methods)]

use std::collections::BTreeSet;
use std::fs::OpenOptions;
use std::io::ErrorKind;
use std::time::Duration;

use bstr::ByteSlice;

use super::trial::Trial;
use crate::base::{Diagnostic, Path};
use crate::gpu::target::Target;
use crate::machine::Machine;
use crate::machine::probe::Answer;
use crate::process::capture::capture;
use crate::process::program::command_of;
use crate::tools::toolchain::GpuAccess;

/// A driver may first have to compile the kernel for its GPU.
const RUN_TIME: Duration = Duration::from_secs(60);
const SHOWN_LINES: usize = 4;

/// What became of the launches.
#[derive(Default)]
pub(super) struct Launches {
    /// The processors on which the kernel gave the right result, without duplicates.
    pub ran_on: Vec<String>,
    pub problems: Vec<Diagnostic>,
}

/// `listed` has the processor of each GPU that the driver names. The runtime may not see them all.
pub(super) fn on_each_gpu(
    machine: &dyn Machine,
    trial: &Trial,
    listed: &[String],
    access: &GpuAccess,
) -> Launches {
    let mut launches = Launches::default();
    let listing = run(trial, "list");
    let seen = listing.as_ref().map(gpus_in).unwrap_or_default();
    for name in BTreeSet::from_iter(listed) {
        let present = listed.iter().filter(|it| *it == name).count();
        let which = match seen.iter().filter(|it| it.processor == *name).count() {
            0 => format!("this machine's {name}"),
            usable if usable < present => {
                format!("{} of this machine's {present} {name}", present - usable)
            }
            _ => continue,
        };
        let problem = Diagnostic::new(format!("the runtime cannot use {which}"));
        let problem = problem.notes(complaints(listing.as_ref()));
        launches.problems.push(with_cause(problem, machine, access));
    }

    // One process for each GPU, since HIP 7.2 crashes on a GPU that the program has no code for.
    for (index, gpu) in seen.iter().enumerate() {
        match run(trial, &index.to_string()) {
            Some(answer) if answer.success => launches.ran_on.push(gpu.processor.clone()),
            answer => {
                let problem = format!("the trial kernel fails on GPU {index}, a {gpu}");
                let problem = Diagnostic::new(problem).notes(complaints(answer.as_ref()));
                launches
                    .problems
                    .push(with_fix(problem, machine, trial, gpu, access));
            }
        }
    }
    launches.ran_on.sort();
    launches.ran_on.dedup();
    launches
}

fn run(trial: &Trial, argument: &str) -> Option<Answer> {
    let mut command = command_of(&[trial.program.to_word(), argument.into()]);
    // Keep a crash's core file in the scratch directory.
    command.current_dir(trial.program.parent().to_native());
    capture(command, RUN_TIME)
}

/// The runtime may write lines of its own between the program's.
fn gpus_in(listing: &Answer) -> Vec<Target> {
    let text = listing.stdout.to_str_lossy();
    let ids = text.lines().filter_map(|line| line.strip_prefix("GPU "));
    ids.map(Target::new).collect()
}

fn complaints(answer: Option<&Answer>) -> Vec<String> {
    let Some(answer) = answer else {
        return vec!["the trial program does not start, or does not end".to_owned()];
    };
    if answer.success {
        return Vec::new();
    }
    let text = answer.stderr.to_str_lossy();
    let lines: Vec<String> = text.lines().map(str::to_owned).collect();
    match lines.len() {
        0 => vec!["the trial program crashes".to_owned()],
        count => lines[count.saturating_sub(SHOWN_LINES)..].to_vec(),
    }
}

/// Adds the fix for a GPU that the runtime sees, but on which the kernel fails. The program may
/// lack code for it, or a variable may make it pass for another GPU.
fn with_fix(
    problem: Diagnostic,
    machine: &dyn Machine,
    trial: &Trial,
    gpu: &Target,
    access: &GpuAccess,
) -> Diagnostic {
    let is_for_it = |id: &String| Target::new(id).overlaps(gpu);
    if let Some(targets) = &trial.targets
        && !targets.ids.iter().any(is_for_it)
    {
        let (ids, origin) = (targets.ids.join(", "), &targets.origin);
        let processor = &gpu.processor;
        return problem
            .note(format!(
                "a build that names no target is for {ids} ({origin})"
            ))
            .fix(format!(
                "change that, or pass --offload-arch={processor} to hipcc"
            ));
    }
    match access
        .disguising_variable
        .and_then(|name| setting(machine, name))
    {
        Some((name, note)) => problem
            .note(note)
            .fix(format!("correct {name}, or unset it")),
        None => problem.fix(access.to_update),
    }
}

/// If the variable is set, its name and a note with its value.
fn setting(machine: &dyn Machine, name: &'static str) -> Option<(&'static str, String)> {
    let value = machine.environment().get(name)?;
    Some((name, format!("{name} is '{value}'")))
}

/// Adds the first obstacle between this process and the GPUs, and its fix.
fn with_cause(problem: Diagnostic, machine: &dyn Machine, access: &GpuAccess) -> Diagnostic {
    for file in &access.device_files {
        match open_error(file) {
            Some(ErrorKind::NotFound) => {
                let problem = problem.note(format!("there is no {file}"));
                return problem.fix(access.to_provide);
            }
            Some(ErrorKind::PermissionDenied) => {
                let problem = problem.note(format!("you may not read and write {file}"));
                return problem.fix(access.to_permit);
            }
            _ => {}
        }
    }
    let mut hiding = access.hiding_variables.iter();
    let Some((name, note)) = hiding.find_map(|name| setting(machine, name)) else {
        return problem.fix(access.to_update);
    };
    let fix = format!("unset {name}, unless it is meant to hide that GPU");
    problem.note(note).fix(fix)
}

fn open_error(file: &Path) -> Option<ErrorKind> {
    let mut options = OpenOptions::new();
    let opened = options.read(true).write(true).open(file.to_native());
    opened.err().map(|error| error.kind())
}
