//! `hipshim doctor`: the install on one screen, each problem with its fix, and a trial build.
#![allow(clippy::disallowed_methods)]

mod checks;
mod host_library;

use std::io::IsTerminal;
use std::time::Duration;

use bstr::{BString, ByteSlice};
use serde_json::{Value, json};

use super::{print, print_json};
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::persona::Persona;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::vars;
use crate::cli::report::{SCHEMA_VERSION, parts};
use crate::plan::Plan;
use crate::process as launch;
pub use checks::{Findings, resource_compiler};

const KERNEL: &str = "#include <hip/hip_runtime.h>
__global__ void probe(float *x) { x[threadIdx.x] = powf(x[threadIdx.x], 1.5f); }
int main() { hipLaunchKernelGGL(probe, dim3(1), dim3(1), 0, 0, nullptr); }
";

pub fn run(machine: &dyn Machine, as_json: bool) -> Result<i32> {
    let install = Install::from_environment(machine);
    let mut findings = match &install {
        Ok(install) => Findings::of(machine, install),
        Err(error) => Findings {
            problems: vec![error.clone()],
            ..Findings::default()
        },
    };
    let built = install.as_ref().ok().and_then(|install| {
        trial_build(machine, install)
            .map_err(|error| findings.add_problem(error))
            .ok()
    });

    if as_json {
        let list = |diagnostics: &[Diagnostic]| {
            diagnostics
                .iter()
                .map(parts::diagnostic_json)
                .collect::<Value>()
        };
        print_json(&json!({
            "schema_version": SCHEMA_VERSION,
            "ok": built.is_some(),
            "parts": install.as_ref().ok().map(|install| parts::json(machine, install)),
            "gpus": findings.gpus,
            "host_library": findings.host_library,
            "problems": list(&findings.problems),
            "remarks": list(&findings.remarks),
            "built_for": built,
        }))?;
    } else {
        let parts = install
            .as_ref()
            .map(|install| parts::text(machine, install))
            .unwrap_or_default();
        print(screen(
            &parts,
            &findings,
            built.as_deref(),
            wants_colour(machine),
        ))?;
    }
    Ok(i32::from(built.is_none()))
}

fn wants_colour(machine: &dyn Machine) -> bool {
    // Windows' old console shows escape codes as text; its newer terminals set one of these.
    let understands = machine.variable(vars::TERM).map_or_else(
        || machine.variable(vars::WT_SESSION).is_some(),
        |terminal| terminal != "dumb",
    );
    std::io::stdout().is_terminal() && understands && machine.variable(vars::NO_COLOR).is_none()
}

pub fn screen(
    parts: &str,
    findings: &Findings,
    built_for: Option<&[String]>,
    in_colour: bool,
) -> String {
    const RED: u8 = 31;
    const GREEN: u8 = 32;
    const YELLOW: u8 = 33;
    let paint = |colour: u8, text: &str| {
        if in_colour {
            format!("\x1b[1;{colour}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    };
    let gpus = if findings.gpus.is_empty() {
        "none".to_owned()
    } else {
        findings.gpus.join(", ")
    };
    let library = findings.host_library.as_deref().unwrap_or("not found");
    let mut out = if parts.is_empty() {
        String::new()
    } else {
        format!(
            "{parts}  {:10} {gpus}\n  {:10} {library}\n",
            "GPUs", "host C++"
        )
    };
    for (label, list) in [
        (paint(YELLOW, "note:"), &findings.remarks),
        (paint(RED, "problem:"), &findings.problems),
    ] {
        for diagnostic in list {
            out += &format!("\n{label} {}\n", diagnostic.message);
            out.extend(diagnostic.notes.iter().map(|note| format!("    {note}\n")));
            out.extend(
                diagnostic
                    .fix
                    .iter()
                    .map(|fix| format!("    {} {fix}\n", paint(GREEN, "fix:"))),
            );
        }
    }
    out + &match built_for {
        Some(targets) => format!(
            "\n{} a kernel compiles and links for {}\n",
            paint(GREEN, "OK:"),
            targets.join(", ")
        ),
        None => format!(
            "\n{} a HIP program cannot be built\n",
            paint(RED, "FAILED:")
        ),
    }
}

/// Builds as `hipcc` would, and returns the targets.
fn trial_build(machine: &dyn Machine, install: &Install) -> Result<Vec<String>> {
    let temporary = launch::temporary_folder();
    let cannot_write = |error: std::io::Error| {
        Diagnostic::cannot("write a trial program in", temporary.display(), error)
    };
    let scratch = tempfile::Builder::new()
        .prefix("hipshim-")
        .tempdir_in(&temporary)
        .map_err(cannot_write)?;
    let folder = Path::from_native(scratch.path());
    let source = folder.join("probe.hip");
    std::fs::write(source.to_native(), KERNEL).map_err(cannot_write)?;

    let arguments: [BString; 3] = [
        source.to_word(),
        "-o".into(),
        folder.join(machine.os().program("probe")).to_word(),
    ];
    let mut plan = Plan::make(
        machine,
        &Invocation::read(machine, Persona::Hipcc, &arguments)?,
        install,
    )?;
    plan.launcher = None;
    let mut command = launch::compiler_command(machine, &plan, &plan.arguments.compact());
    command.env("TMPDIR", scratch.path());
    let answer = launch::capture(command, Duration::from_secs(300)).ok_or_else(|| {
        Diagnostic::cannot("run", &plan.compiler, "it does not start, or does not end")
    })?;
    if answer.success {
        return Ok(plan
            .targets
            .iter()
            .flat_map(|selection| &selection.targets)
            .map(ToString::to_string)
            .collect());
    }
    let lines: Vec<String> = answer
        .stderr
        .lines()
        .chain(answer.stdout.lines())
        .map(|line| line.to_str_lossy().into_owned())
        .collect();
    let first_error = lines
        .iter()
        .position(|line| line.contains("error") || line.contains("cannot"))
        .unwrap_or(0);
    Err(Diagnostic::new("the trial kernel does not build")
        .notes(lines.into_iter().skip(first_error).take(6))
        .fix("see the whole command with: hipshim explain -- kernel.hip"))
}
