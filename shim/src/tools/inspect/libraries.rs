//! The device code of the libraries that a file needs. A program fails on a GPU if one of its libraries does.

use super::report::{FileReport, Library, Status};
use super::verdict::Outcome;
use crate::base::Diagnostic;

impl Library {
    /// `None` if there was nothing to judge in it.
    pub(super) fn of(report: FileReport) -> Option<Self> {
        let FileReport {
            path,
            status,
            verdicts,
            problems,
            ..
        } = report;
        let reworded = |start: String, problem: Diagnostic| Diagnostic {
            message: format!("its library '{path}'{start}: {}", problem.message),
            ..problem
        };
        let failing = verdicts
            .into_iter()
            .filter(|it| it.outcome != Outcome::Runs);
        let failures =
            failing.map(|it| reworded(format!(" will not run on {}", it.gpu), it.explanation));
        let others = problems.into_iter().map(|it| reworded(String::new(), it));
        let problems = failures.chain(others).collect();
        (status != Status::Unjudged).then_some(Self {
            path,
            status,
            problems,
        })
    }
}

pub(super) fn not_found(names: &[String]) -> Option<Diagnostic> {
    let message = format!(
        "the loader will not find {}, so any device code there was not judged",
        names.join(", ")
    );
    (!names.is_empty()).then(|| Diagnostic::new(message))
}
