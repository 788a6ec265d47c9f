//! Appends each step of a command to the file that `HIPSHIM_TIMINGS` names, as one line of JSON.

use std::borrow::Cow;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::process::ExitStatus;
use std::sync::Once;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::base::{Diagnostic, Path};
use crate::machine::Machine;
use crate::process::streams::print_error;
use crate::process::usage::Usage;

/// One line of the file. Times are in seconds, and memory is in bytes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record<'a> {
    /// The source file or, for a link, the output.
    #[serde(borrow)]
    pub source: Cow<'a, str>,
    #[serde(borrow)]
    pub pass: Cow<'a, str>,
    pub target: Option<String>,
    /// Since 1970.
    pub start: f64,
    pub wall: f64,
    pub cpu: f64,
    pub memory: u64,
    pub served: Served,
    /// Whether SIGKILL ended the step, as happens when memory runs out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub killed: bool,
    /// A random id that all steps of one command share.
    #[serde(default)]
    pub command: u64,
    /// The speed-ups that were on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub speedups: Vec<Speedup>,
}

/// Where a step's result came from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Served {
    Here,
    Cache,
    Farm,
    Standby,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Speedup {
    Jobs,
    Fast,
    Standby,
    Split,
    Farm,
}

/// Which step it is.
pub(crate) struct Label {
    pub source: Path,
    pub pass: &'static str,
    pub target: Option<String>,
}

/// What a step took.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    end: SystemTime,
    wall: Duration,
    usage: Usage,
    is_killed: bool,
}

/// Writes one command's records to the file.
pub(crate) struct Recorder<'a> {
    machine: &'a dyn Machine,
    file: &'a Path,
    command: u64,
    speedups: Vec<Speedup>,
    warning: Once,
}

impl Cost {
    /// Of a process that has just ended.
    pub(crate) fn of_process(wall: Duration, usage: Usage, status: ExitStatus) -> Self {
        #[cfg(unix)]
        let is_killed =
            std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGKILL);
        #[cfg(windows)]
        let is_killed = status.code().is_none();
        Self {
            end: SystemTime::now(),
            wall,
            usage,
            is_killed,
        }
    }

    /// Of a step that has just ended, and ran no process of ours.
    #[cfg(unix)]
    pub(crate) fn of_wait(wall: Duration) -> Self {
        Self::of_process(wall, Usage::default(), ExitStatus::default())
    }
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(machine: &'a dyn Machine, file: &'a Path, speedups: Vec<Speedup>) -> Self {
        Self {
            machine,
            file,
            // 53 bits, which fit a JSON reader's double exactly.
            command: RandomState::new().hash_one(()) >> 11,
            speedups,
            warning: Once::new(),
        }
    }

    /// A failure costs the build only a warning.
    pub(crate) fn record(&self, label: Label, served: Served, cost: Cost) {
        let seconds = |time: Duration| time.as_micros() as f64 / 1e6;
        let end = cost
            .end
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default();
        let record = Record {
            source: self.machine.absolute(&label.source).to_string().into(),
            pass: label.pass.into(),
            target: label.target,
            start: seconds(end.saturating_sub(cost.wall)),
            wall: seconds(cost.wall),
            cpu: seconds(cost.usage.cpu),
            memory: cost.usage.memory,
            served,
            killed: cost.is_killed,
            command: self.command,
            speedups: self.speedups.clone(),
        };
        if let Err(error) = self.append(&record) {
            let warning = Diagnostic::cannot("write HIPSHIM_TIMINGS", self.file, error);
            self.warning
                .call_once(|| print_error(warning.render("hipshim", "warning")));
        }
    }

    fn append(&self, record: &Record) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        let mut file = File::options()
            .append(true)
            .create(true)
            .open(self.file.to_native())?;
        // One write is enough on a local disk. NFS also needs the lock, where it supports locking.
        let _ = file.lock();
        file.write_all(&line)
    }
}
