//! What is wrong with an install, as far as can be seen without compiling.

use serde::Serialize;

use crate::base::Diagnostic;

/// What the doctor saw.
#[derive(Default, Serialize)]
pub(crate) struct Findings {
    pub gpus: Vec<String>,
    pub host_library: Option<String>,
    pub problems: Vec<Diagnostic>,
    /// Worth knowing, but no fault of the install.
    pub remarks: Vec<Diagnostic>,
}

impl Findings {
    /// Several checks may come upon the same fault.
    pub(crate) fn add_problem(&mut self, problem: Diagnostic) {
        if !self.problems.iter().any(|it| it.message == problem.message) {
            self.problems.push(problem);
        }
    }
}
