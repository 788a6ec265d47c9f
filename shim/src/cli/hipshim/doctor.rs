//! `hipshim doctor`: prints its report of an install, or of a build directory.

use anstyle::Style;

use crate::base::{Diagnostic, Path, Result};
use crate::cli::json::print_report;
use crate::cli::style::{BAD, GOOD, NOTABLE};
use crate::machine::Probe;
use crate::machine::real::RealMachine;
use crate::process::streams::print_styled;
use crate::tools::doctor::build_dir::compiler::Identity;
use crate::tools::doctor::{self, Report, build_dir};

pub(super) fn run(
    machine: &RealMachine,
    probe: &dyn Probe,
    build: Option<Path>,
    as_json: bool,
) -> Result<i32> {
    match build {
        Some(dir) => {
            let report = build_dir::examine(machine, probe, &dir)?;
            show(&report, build_text, report.ok, as_json)
        }
        None => {
            let report = doctor::examine(machine, probe);
            show(&report, install_text, report.ok, as_json)
        }
    }
}

fn show<R: serde::Serialize>(
    report: &R,
    text: fn(&R) -> String,
    is_ok: bool,
    as_json: bool,
) -> Result<i32> {
    if as_json {
        print_report(report)?;
    } else {
        print_styled(&text(report))?;
    }
    Ok(i32::from(!is_ok))
}

pub(super) fn install_text(report: &Report) -> String {
    let findings = &report.findings;
    let mut text = String::new();
    if let Some(parts) = &report.parts {
        let gpus = match findings.gpus.as_slice() {
            [] => "none".to_owned(),
            gpus => gpus.join(", "),
        };
        text += &format!("{parts}  GPUs       {gpus}\n");
        if !parts.has_host_compiler() {
            let library = findings.host_library.as_deref().unwrap_or("not found");
            text += &format!("  host C++   {library}\n");
        }
    }
    text.extend(report.farm.iter().map(|it| format!("  farm       {it}\n")));
    text.extend(findings.remarks.iter().map(remark));
    text.extend(findings.problems.iter().map(problem));
    text += &match &report.built_for {
        Some(_) if !report.ok => {
            format!("\n{BAD}FAILED:{BAD:#} a kernel builds here, but not on the farm\n")
        }
        Some(targets) => {
            let targets = targets.join(", ");
            let runs = match report.ran_on.as_slice() {
                [] if findings.gpus.is_empty() => String::new(),
                [] => ", but runs on no GPU here".to_owned(),
                gpus => format!(", and runs on {}", gpus.join(", ")),
            };
            format!("\n{GOOD}OK:{GOOD:#} a kernel compiles and links for {targets}{runs}\n")
        }
        None => format!("\n{BAD}FAILED:{BAD:#} a HIP program cannot be built\n"),
    };
    text
}

fn build_text(report: &build_dir::report::Report) -> String {
    let mut text = format!("  {:21} {}", "build directory", report.dir);
    if let Some(version) = &report.cmake_version {
        text += &format!("  [CMake {version}]");
    }
    text += "\n";
    for compiler in &report.compilers {
        let identity = match compiler.identity {
            Identity::Hipshim => "hipshim",
            Identity::Wrapper => "runs hipshim",
            Identity::Other => "not hipshim",
            Identity::Missing => "missing",
        };
        let usage = if compiler.used {
            ""
        } else {
            ", compiles nothing"
        };
        text += &format!(
            "  {:21} {}  [{identity}{usage}]\n",
            compiler.variable, compiler.path
        );
    }
    for package in &report.packages {
        text += &format!("  {:21} {}\n", package.variable, package.path);
    }
    text.extend(report.remarks.iter().map(remark));
    text.extend(report.problems.iter().map(|it| problem(&it.diagnostic)));
    text + &match report.problems.len() {
        0 => format!("\n{GOOD}OK:{GOOD:#} this build goes through hipshim\n"),
        1 => format!("\n{BAD}FAILED:{BAD:#} 1 problem\n"),
        count => format!("\n{BAD}FAILED:{BAD:#} {count} problems\n"),
    }
}

fn remark(diagnostic: &Diagnostic) -> String {
    paragraph(NOTABLE, "note:", diagnostic)
}

fn problem(diagnostic: &Diagnostic) -> String {
    paragraph(BAD, "problem:", diagnostic)
}

fn paragraph(style: Style, label: &str, diagnostic: &Diagnostic) -> String {
    let mut text = format!("\n{style}{label}{style:#} {}\n", diagnostic.message);
    for note in &diagnostic.notes {
        text += &format!("    {note}\n");
    }
    if let Some(fix) = &diagnostic.fix {
        text += &format!("    {GOOD}fix:{GOOD:#} {fix}\n");
    }
    text
}
