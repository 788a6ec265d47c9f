//! One job on its way through the cache: precompile its prefix, run it, and rerun it if in doubt.
#![allow(clippy::disallowed_methods)]

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use bstr::{BString, ByteSlice};

use super::cache::{Cache, Claim, Header, Lookup};
use super::freshness::RULE_TARGET;
use super::prefix::{Prefix, REORDERED_SYMBOLS};
use crate::base::machine::Machine;
use crate::base::path::to_os_string;
use crate::clang::jobs::Job;
use crate::clang::listing::values;
use crate::clang::make_rule;
use crate::cli::{print, print_error};
use crate::process::signals;

enum Step<'a> {
    Precompile(&'a Cache, Prefix, Claim),
    Run(Option<Header>),
    Done,
}

pub struct Task<'a> {
    pub job: Job,
    step: Step<'a>,
    child: Option<Child>,
    /// The start of the names of its scratch files.
    scratch: PathBuf,
    may_have_written: bool,
}

impl<'a> Task<'a> {
    pub fn new(
        machine: &dyn Machine,
        job: Job,
        scratch: PathBuf,
        cache: Option<&'a Cache>,
        banner: &[u8],
    ) -> Self {
        let step = match cache.and_then(|cache| Some((cache, Prefix::of(machine, &job)?))) {
            None => Step::Run(None),
            Some((cache, prefix)) => match cache.look_up(machine, banner, &prefix) {
                Lookup::Hit(header) => Step::Run(Some(header)),
                Lookup::Miss(claim) => Step::Precompile(cache, prefix, claim),
                Lookup::Bypass => Step::Run(None),
            },
        };
        Self {
            job,
            step,
            child: None,
            scratch,
            may_have_written: false,
        }
    }

    pub fn is_done(&self) -> bool {
        matches!(self.step, Step::Done)
    }

    pub fn is_running(&self) -> bool {
        self.child.is_some()
    }

    /// Precompiling needs no other job's output.
    pub fn can_start(&self, tasks: &[Task]) -> bool {
        !self.is_running()
            && match self.step {
                Step::Precompile(..) => true,
                Step::Run(_) => self
                    .job
                    .after
                    .iter()
                    .all(|&earlier| tasks[earlier].is_done()),
                Step::Done => false,
            }
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.scratch.with_extension(extension)
    }

    fn printed(&self, stream: &str) -> Vec<u8> {
        fs::read(self.file(stream)).unwrap_or_default()
    }

    pub fn start(&mut self) -> io::Result<()> {
        let command_of = |words: &[BString]| {
            let mut command = Command::new(to_os_string(&words[0]));
            command
                .args(words[1..].iter().map(|word| to_os_string(word)))
                .stdin(Stdio::null());
            command
        };
        let mut command;
        if let Step::Precompile(_, prefix, claim) = &self.step {
            // As standard input, the text is no file that dependency lists could name.
            File::create(self.file("in"))?.write_all(prefix.text.as_bytes())?;
            command = command_of(&prefix.command);
            command
                .args([
                    "-fno-temp-file",
                    "-sys-header-deps",
                    "-MT",
                    RULE_TARGET,
                    "-dependency-file",
                ])
                .arg(self.file("rule"));
            command
                .arg("-o")
                .arg(&claim.output)
                .args(["-x", "hip", "-"])
                .stdin(File::open(self.file("in"))?);
        } else {
            self.may_have_written = true;
            command = command_of(&self.job.words);
            if let Step::Run(Some(header)) = &self.step {
                command.arg("-include-pch").arg(&header.file);
            }
        }
        command
            .stdout(File::create(self.file("out"))?)
            .stderr(File::create(self.file("err"))?);
        self.child = Some(signals::spawn_tied(&mut command)?);
        Ok(())
    }

    /// Moves on if its process has ended. An error means that the job failed.
    pub fn poll(&mut self, machine: &dyn Machine) -> io::Result<()> {
        let Some(status) = self
            .child
            .as_mut()
            .map(Child::try_wait)
            .transpose()?
            .flatten()
        else {
            return Ok(());
        };
        self.child = None;
        self.step = match std::mem::replace(&mut self.step, Step::Done) {
            Step::Precompile(cache, prefix, claim) if status.success() => Step::Run(cache.store(
                machine,
                claim,
                &prefix,
                &self.printed("rule"),
                self.printed("err").is_empty(),
            )),
            Step::Precompile(..) => Step::Run(None),
            _ if !status.success() => return Err(io::Error::other("a job failed")),
            Step::Run(Some(header))
                if self.shows_trace_of(&header) || self.mend_dependency_file(&header).is_none() =>
            {
                Step::Run(None)
            }
            _ => Step::Done,
        };
        Ok(())
    }

    /// Whether the result could differ from that of a pass with no precompiled header.
    fn shows_trace_of(&self, header: &Header) -> bool {
        // A diagnostic that points into the prefix would show another chain of includes.
        let diagnostics = self.printed("err");
        let in_diagnostics = header
            .sources
            .iter()
            .any(|source| diagnostics.contains_str(source))
            || diagnostics.contains_str("<built-in>");
        let has_reordered = |output: &BString| {
            fs::read(to_os_string(output)).is_ok_and(|object| {
                REORDERED_SYMBOLS
                    .iter()
                    .any(|symbol| object.contains_str(symbol))
            })
        };
        in_diagnostics
            || (self.job.has("-fcuda-is-device") && self.job.outputs.iter().any(has_reordered))
    }

    fn mend_dependency_file(&self, header: &Header) -> Option<()> {
        let words = &self.job.words;
        let Some(file) = values(words, "-dependency-file")
            .last()
            .map(|file| to_os_string(file))
        else {
            return Some(());
        };
        let rule = fs::metadata(&file)
            .ok()?
            .is_file()
            .then(|| fs::read(&file).ok())??;
        let target = values(words, "-MT").last()?;
        fs::write(
            file,
            make_rule::put_source_first(&rule, target, &header.sources, self.job.has("-MP"))?,
        )
        .ok()
    }

    pub fn replay_output(&self) {
        let _ = print(self.printed("out"));
        print_error(self.printed("err"));
    }

    /// Asks its process to end. Clang removes its own partial files on this signal.
    pub fn interrupt(&self) {
        self.child
            .iter()
            .for_each(|child| signals::send(child, libc::SIGTERM));
    }

    /// Waits for an interrupted process, and removes what the job wrote.
    pub fn undo(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.wait();
        }
        for output in self
            .job
            .outputs
            .iter()
            .filter(|_| self.may_have_written)
            .map(|output| to_os_string(output))
        {
            if fs::symlink_metadata(&output).is_ok_and(|metadata| metadata.is_file()) {
                let _ = fs::remove_file(output);
            }
        }
    }
}
