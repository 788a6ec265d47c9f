//! Why a job, or a part of one, ends with no result.

use std::io;

use crate::run::fallback::Fallback;

pub(crate) enum Stop {
    /// A speed-up cannot be had. The job goes on without it, or else the plain command runs.
    Refused(Fallback),
    /// By the failure of another job, or by a signal.
    Cancelled,
    /// One of the job's processes was killed from outside, so another try would fare no better. Holds
    /// that process's target, if the job has several.
    Killed(Option<String>),
    System(io::Error),
}

impl Stop {
    /// Names the target of the process that was killed, if one was.
    pub(super) fn working_for(self, target: Option<String>) -> Self {
        match self {
            Self::Killed(_) => Self::Killed(target),
            other => other,
        }
    }
}

/// Separates a refusal, after which the job goes on, from the errors that end the job.
pub(crate) fn unless_refused<T>(outcome: Result<T, Stop>) -> Result<Result<T, Fallback>, Stop> {
    match outcome {
        Err(Stop::Refused(why)) => Ok(Err(why)),
        other => other.map(Ok),
    }
}

impl From<Fallback> for Stop {
    fn from(why: Fallback) -> Self {
        Self::Refused(why)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::System(error)
    }
}
