//! The command that will run, with the reason for everything in it.

pub mod vendor;

use bstr::BString;

use crate::backend::interface::{Backend, Steps, Workload};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::vars;
use crate::cmdline::edit::Edited;

/// Plain data, of no vendor: a command, its edits and its warnings.
pub struct Plan {
    pub launcher: Option<Path>,
    pub compiler: Path,
    pub arguments: Edited,
    pub steps: Steps,
    /// Variables that the compiler gets in addition to ours.
    pub environment: Vec<(&'static str, BString)>,
    pub warnings: Vec<Diagnostic>,
    pub workload: Workload,
}

impl Plan {
    /// Starts no process and changes nothing.
    pub fn make<B: Backend>(
        machine: &dyn Machine,
        call: &B::Call,
        install: &B::Install,
        facts: &B::ProbedFacts,
    ) -> Result<(Self, B::Decisions)> {
        let (rewrite, decisions) = B::rewrite(machine, call, install, facts)?;
        let plan = Self {
            launcher: find_launcher(machine)?,
            compiler: rewrite.compiler,
            arguments: Edited::new(rewrite.args, rewrite.changes),
            steps: rewrite.steps,
            environment: rewrite.environment,
            warnings: rewrite.warnings,
            workload: rewrite.workload,
        };
        Ok((plan, decisions))
    }

    /// The launcher, if any, and the compiler.
    pub fn programs(&self) -> Vec<BString> {
        let programs = self.launcher.iter().chain([&self.compiler]);
        programs.map(Path::to_word).collect()
    }

    pub fn command(&self) -> Vec<BString> {
        let further = self.steps.further_arguments("<digest>");
        [self.programs(), self.arguments.compact(), further].concat()
    }

    pub fn earlier_commands(&self) -> Vec<Vec<BString>> {
        let command = |arguments: &Vec<BString>| [self.programs(), arguments.clone()].concat();
        self.steps.earlier_runs.iter().map(command).collect()
    }
}

fn find_launcher(machine: &dyn Machine) -> Result<Option<Path>> {
    let Some(named) = &machine.settings().launcher else {
        return Ok(None);
    };
    let text = named.path.text();
    let is_path = text.iter().any(|&byte| machine.os().is_separator(byte));
    let found = if is_path {
        Some(named.path.clone()).filter(|path| machine.is_program(path))
    } else {
        machine.find_program(text)
    };
    if found.is_some() {
        return Ok(found);
    }
    let unset = machine.os().unset_command(vars::HIP_CLANG_LAUNCHER);
    Err(Diagnostic::new(format!("cannot find the launcher {named}"))
        .note("it must be one program, by its path or its name on PATH, with no arguments")
        .fix(format!("correct it, or {unset}")))
}
