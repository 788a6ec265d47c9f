//! What the runner asks of a job: one step after another, until it is done.

use bstr::BString;

use crate::clang::job::Job;
use crate::execute::fallback::Fallback;

/// One process.
pub struct Step {
    pub words: Vec<BString>,
    /// The text on its standard input.
    pub input: &'static str,
    /// A preparation touches none of its job's inputs and outputs, so it may start early.
    pub is_preparation: bool,
}

/// How a step's process ended.
pub struct Ended {
    pub success: bool,
    pub stderr: Vec<u8>,
}

/// A way to carry out one job. The user sees the output of its last step.
pub trait Task {
    fn first_step(&mut self) -> Step;
    /// `None` when the job is done. An error stops the whole command.
    fn next_step(&mut self, ended: &Ended) -> Result<Option<Step>, Fallback>;
}

/// Runs a job just as clang would.
pub struct PlainTask<'a>(pub &'a Job);

impl Step {
    pub fn of(job: &Job) -> Self {
        Self {
            words: job.words.clone(),
            input: "",
            is_preparation: false,
        }
    }
}

impl Ended {
    pub fn require_success(&self, job: &Job) -> Result<(), Fallback> {
        if self.success {
            Ok(())
        } else {
            Err(Fallback::JobFailed(job.to_string()))
        }
    }
}

impl Task for PlainTask<'_> {
    fn first_step(&mut self) -> Step {
        Step::of(self.0)
    }

    fn next_step(&mut self, ended: &Ended) -> Result<Option<Step>, Fallback> {
        ended.require_success(self.0)?;
        Ok(None)
    }
}
