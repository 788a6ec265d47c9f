//! How a job talks to the runner. A task is a future, so that it reads as one step after another
//! while the runner decides when each step starts.

use std::cell::Cell;
use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::process::ExitStatus;
use std::task::Poll;
use std::time::Duration;

use bstr::BString;

use crate::clang::job::Job;
use crate::fast::fallback::Fallback;

/// Carries out one job. An error stops the whole command, which then takes the plain path.
pub type Task<'a> = Pin<Box<dyn Future<Output = Result<Ended, Fallback>> + 'a>>;

/// One process.
pub struct Step {
    pub words: Vec<BString>,
    /// The text on its standard input.
    pub input: BString,
    /// Any message makes its work useless, so it is stopped at the first.
    pub must_be_silent: bool,
}

/// How a process ended. For a task, it is what the user is to see.
#[derive(Default)]
pub struct Ended {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub time: Duration,
}

/// What a task is waiting for.
pub enum Request {
    Run(Step),
    /// The jobs that it depends on. Until then it touches none of its job's inputs and outputs.
    Prerequisites,
}

/// Holds one request of a task, and then the runner's answer.
#[derive(Default)]
pub struct Channel {
    pub request: Cell<Option<Request>>,
    pub answer: Cell<Option<Ended>>,
}

impl Channel {
    pub async fn run(&self, words: Vec<BString>) -> Ended {
        self.run_with_input(words, BString::default()).await
    }

    pub async fn run_with_input(&self, words: Vec<BString>, input: BString) -> Ended {
        let step = Step {
            words,
            input,
            must_be_silent: false,
        };
        self.ask(Request::Run(step)).await
    }

    /// The text of a message is not kept, only that there was one.
    pub async fn run_while_silent(&self, words: Vec<BString>) -> Ended {
        let step = Step {
            words,
            input: BString::default(),
            must_be_silent: true,
        };
        self.ask(Request::Run(step)).await
    }

    pub async fn prerequisites(&self) {
        self.ask(Request::Prerequisites).await;
    }

    async fn ask(&self, request: Request) -> Ended {
        self.request.set(Some(request));
        poll_fn(|_| self.answer.take().map_or(Poll::Pending, Poll::Ready)).await
    }
}

impl Ended {
    pub fn is_success(&self) -> bool {
        self.status.success()
    }

    pub fn is_silent_success(&self) -> bool {
        self.is_success() && self.stdout.is_empty() && self.stderr.is_empty()
    }

    /// Whether a compiler proper has reported errors, as opposed to having crashed.
    pub fn is_refusal(&self) -> bool {
        self.status.code() == Some(1)
    }
}

/// Runs a job just as clang would.
pub async fn plain(channel: &Channel, job: &Job) -> Result<Ended, Fallback> {
    channel.prerequisites().await;
    Ok(channel.run(job.words.clone()).await)
}
