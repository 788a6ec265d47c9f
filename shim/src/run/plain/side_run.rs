//! A run of the compiler besides the main one, which may go on while we do something else.

use std::process::ExitStatus;
use std::thread::{self, JoinHandle};

use bstr::BString;

use crate::base::{Diagnostic, Result};
use crate::plan::Driver;
use crate::process::launch::{self, Output, Overflow, Run};
use crate::process::program::Program;

type Ending = Result<(ExitStatus, Vec<u8>)>;

pub(super) struct SideRun {
    pub program: Program,
    pub arguments: Vec<BString>,
    pub driver: &'static Driver,
}

/// A side run that is under way. Signals have to be deferred until it ends.
pub(super) struct Started(JoinHandle<Ending>);

impl SideRun {
    pub(super) fn run(&self, output: Output) -> Ending {
        let expanded = || self.arguments.clone();
        let run = Run {
            program: &self.program,
            arguments: &self.arguments,
            overflow: Some(overflow(self.driver, &expanded)),
        };
        launch::run(&run, output)
    }

    pub(super) fn start(self, output: Output) -> Result<Started> {
        let thread = thread::Builder::new().spawn(move || self.run(output));
        thread
            .map(Started)
            .map_err(|error| Diagnostic::new(format!("cannot start a thread: {error}")))
    }
}

impl Started {
    pub(super) fn wait(self) -> Ending {
        self.0
            .join()
            .map_err(|_| Diagnostic::new("a thread has died"))?
    }

    /// What it has printed. `None` if it has failed.
    pub(super) fn output(self) -> Result<Option<Vec<u8>>> {
        let (status, printed) = self.wait()?;
        Ok(status.success().then_some(printed))
    }
}

pub(super) fn overflow<'a>(
    driver: &Driver,
    expanded: &'a dyn Fn() -> Vec<BString>,
) -> Overflow<'a> {
    match driver.reads_response_files {
        true => Overflow::ResponseFile(expanded),
        false => Overflow::OptionsFile,
    }
}
