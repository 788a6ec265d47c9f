//! A program that we are about to start, and the guard against its leading back to us.
//!
//! Each child gets `HIPSHIM_CALLERS`, which lists the programs that were run on the way to it.

use std::process::Command;

use bstr::BString;

use crate::base::path::to_os_string;
use crate::base::{Diagnostic, Path, Result};
use crate::machine::settings::Settings;
use crate::machine::{Machine, vars};

/// No real build nests compiler wrappers this deep.
const MAX_CALLERS: usize = 8;

/// Everything about a command but its arguments.
pub(crate) struct Program {
    /// A launcher, if any, and the program.
    words: Vec<BString>,
    environment: Vec<(&'static str, BString)>,
}

impl Program {
    pub(crate) fn new(
        settings: &Settings,
        words: Vec<BString>,
        mut environment: Vec<(&'static str, BString)>,
    ) -> Self {
        let callers = bstr::join("\n", settings.callers.iter().chain(&words));
        environment.push((vars::HIPSHIM_CALLERS, callers.into()));
        Self { words, environment }
    }

    /// The file that is run.
    pub(super) fn name(&self) -> &BString {
        &self.words[0]
    }

    pub(crate) fn command(&self, arguments: &[BString]) -> Command {
        let mut command = command_of(&self.words);
        command.args(arguments.iter().map(|word| to_os_string(word)));
        for (name, value) in &self.environment {
            command.env(name, to_os_string(value));
        }
        command
    }
}

/// The command whose first word is the program.
pub(crate) fn command_of(words: &[BString]) -> Command {
    let mut command = Command::new(to_os_string(&words[0]));
    command.args(words[1..].iter().map(|word| to_os_string(word)));
    command
}

/// Refuses to start a compiler that has led back to us.
pub(crate) fn check_for_loop(machine: &dyn Machine, compiler: Option<&Path>) -> Result<()> {
    let callers = &machine.settings().callers;
    let is_compiler = |caller: &BString| Some(&machine.path(caller)) == compiler;
    if callers.len() < MAX_CALLERS && !callers.iter().any(is_compiler) {
        return Ok(());
    }
    let quoted: Vec<String> = callers.iter().map(|caller| format!("'{caller}'")).collect();
    let chain = quoted.join(", then ");
    let message = format!("compiler loop: hipshim ran {chain}, which ran hipshim again");
    let fix = "set HIP_CLANG_PATH to a real clang's directory, \
               and HIP_CLANG_LAUNCHER to a real launcher or to nothing";
    Err(Diagnostic::new(message).fix(fix))
}
