//! A compile takes a waiting pass over, and wakes it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use bstr::BString;

use super::baseline::Baseline;
use super::post::{self, Ending, Post, Processes};
use crate::base::path::to_os_string;
use crate::clang::make_rule::Style;
use crate::clang::words::Words;
use crate::fast::jobs::context::Pass;
use crate::fast::jobs::front_end::FrontEnd;
use crate::plan::step::Step;
use crate::process::status::Status;
use crate::run::fallback::Fallback;
use crate::run::jobs::dependencies;
use crate::run::jobs::journal::Stage;
use crate::run::jobs::stop::Stop;
use crate::run::jobs::worker::Ended;
use crate::run::timings::{Cost, Served};

const POLL: Duration = Duration::from_millis(2);

/// A waiting pass that this compile can use. Dropping the claim ends the pass.
pub(crate) struct Claim {
    post: Post,
    processes: Processes,
    baseline: Baseline,
    rest: BString,
    /// A time before any file was checked.
    started: SystemTime,
}

impl Claim {
    /// `None` if the pass is of no use. It is then ended.
    pub(super) fn of(pass: &Pass, post: Post) -> Option<Self> {
        let started = SystemTime::now();
        let fit = Self::check(pass, &post).zip(post.read(post::PROCESSES));
        let Some(((baseline, rest), processes)) = fit else {
            post.remove();
            return None;
        };
        Some(Self {
            post,
            processes,
            baseline,
            rest,
            started,
        })
    }

    /// Returns the pass's baseline and the text for its pipe, or logs why the pass cannot be used.
    fn check(pass: &Pass, post: &Post) -> Option<(Baseline, BString)> {
        let Pass { context, job, .. } = *pass;
        let missed = |why: &str| {
            context.journal.missed_because(job, Stage::Standby, why);
            None
        };
        if let Some(Ending::Refused(what)) = post.read(post::ENDING) {
            context
                .journal
                .went_without(job, &Fallback::NoStandby(what));
            return None;
        }
        if !post.is_kept() {
            return missed("it has ended");
        }
        let Some(mut baseline) = post.read::<Baseline>(post::BASELINE) else {
            return missed("it has not started yet");
        };
        match baseline.rest(context.machine, job) {
            Ok(Some(rest)) => Some((baseline, rest)),
            Ok(None) => missed(&format!(
                "another file has changed or appeared, or the top of {} has",
                baseline.cut.file
            )),
            Err(why) => {
                context.journal.went_without(job, &why);
                None
            }
        }
    }

    /// Lets the waiting front end finish. `None` if the caller has to run an ordinary front end instead.
    pub(crate) fn wake(
        self,
        pass: &Pass,
        words: &Words,
    ) -> Result<Option<FrontEnd<'static>>, Stop> {
        let (journal, job) = (pass.context.journal, pass.job);
        let saved = self.post.clang_status().map(|it| it.cpu_time);
        let woken = Instant::now();
        let outcome = self
            .run(pass, words)
            .and_then(|status| self.collect(pass, status));
        let why = match outcome {
            Ok(mut ended) => {
                journal.served(job, Stage::Standby, saved.unwrap_or_default());
                ended.time = woken.elapsed();
                pass.worker
                    .record(&job.words, Served::Standby, Cost::of_wait(ended.time));
                return Ok(Some(FrontEnd::having_run(
                    pass,
                    words.clone(),
                    b"",
                    self.started,
                    ended,
                )));
            }
            Err(Stop::Refused(why)) => why.to_string(),
            Err(Stop::System(error)) => error.to_string(),
            Err(stop) => return Err(stop),
        };
        journal.missed_because(job, Stage::Standby, &why);
        Ok(None)
    }

    fn run(&self, pass: &Pass, words: &Words) -> Result<ExitStatus, Stop> {
        let post = &self.post;
        // Clang reads these inputs only after the source, so they can be supplied this late.
        let step = Step::compiling(&Vec::from(words.clone()));
        for (number, input) in step.inputs().enumerate() {
            fs::copy(to_os_string(input), post.path(&post::input(number)))?;
        }

        let mut options = File::options();
        options.write(true).custom_flags(libc::O_NONBLOCK);
        let mut pipe = self.poll(pass, || options.open(post.path(post::PIPE)).ok())?;
        // Remove the pipe, since anything that opened it again would block for ever.
        fs::remove_file(post.path(post::PIPE))?;
        let mut unsent = self.rest.as_slice();
        while !unsent.is_empty() {
            let is_full = |it: &io::Result<usize>| {
                it.as_ref()
                    .is_err_and(|it| it.kind() == io::ErrorKind::WouldBlock)
            };
            let sent = self.poll(pass, || Some(pipe.write(unsent)).filter(|it| !is_full(it)))??;
            unsent = &unsent[sent..];
        }
        drop(pipe);
        match self.poll(pass, || post.read(post::ENDING))? {
            Ending::Ran(status) => Ok(ExitStatus::from_raw(status)),
            Ending::Refused(what) => Err(Fallback::NoStandby(what).into()),
        }
    }

    /// Repeats `attempt` until it succeeds. Fails once the pass is cancelled, stopped or gone.
    fn poll<T>(&self, pass: &Pass, mut attempt: impl FnMut() -> Option<T>) -> Result<T, Stop> {
        let is_stopped = |id| Status::of(id).is_some_and(|it| it.is_stopped);
        let Processes { keeper, clang } = self.processes;
        loop {
            let can_go_on = self.post.is_kept() && !is_stopped(keeper) && !is_stopped(clang);
            if let Some(result) = attempt() {
                return Ok(result);
            }
            pass.worker.check()?;
            if !can_go_on {
                return Err(unfit("it has ended"));
            }
            thread::sleep(POLL);
        }
    }

    /// Puts the results where the usual front end would have them.
    fn collect(&self, pass: &Pass, status: ExitStatus) -> Result<Ended, Stop> {
        let post = &self.post;
        let stderr = self
            .baseline
            .cut
            .hidden_in(&fs::read(post.path(post::STDERR))?);
        let ended = Ended {
            status,
            stdout: fs::read(post.path(post::STDOUT))?,
            stderr: stderr.ok_or_else(|| unfit("its messages show where the file was cut"))?,
            ..Ended::default()
        };
        if !ended.is_success() && !ended.has_faulty_text() {
            return Err(unfit("it has failed"));
        }
        let files = self
            .baseline
            .dependencies(dependencies::read(&post.word(post::RULE))?);
        let files = files.ok_or_else(|| unfit("it has read a further header"))?;
        if let Some(rule) = dependencies::file_of(pass.job) {
            fs::write(to_os_string(&rule), Style::own().rule(&files))?;
        }
        if ended.is_success() {
            fs::copy(post.path(post::IR), pass.worker.path("bc"))?;
        }
        Ok(ended)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.post.remove();
    }
}

fn unfit(why: &str) -> Stop {
    Fallback::NoStandby(why.to_owned()).into()
}
