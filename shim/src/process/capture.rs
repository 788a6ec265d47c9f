//! Runs a program for its output, within a time limit.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use bstr::BString;

use super::program::Program;
use super::{native, support_files};
use crate::base::{Path, Result};
use crate::machine::Probe;
use crate::machine::probe::{Answer, SupportFile};
use crate::machine::settings::Settings;

/// A GPU tool can hang on a broken driver.
const ANSWER_TIME: Duration = Duration::from_secs(30);

/// Asks real programs.
pub(crate) struct RealProbe<'a>(pub &'a Settings);

impl Probe for RealProbe<'_> {
    fn ask(&self, program: &Path, arguments: &[BString]) -> Option<Answer> {
        let program = Program::new(self.0, vec![program.to_word()], Vec::new());
        capture(program.command(arguments), ANSWER_TIME)
    }

    fn provide(&self, file: &SupportFile) -> Result<Path> {
        support_files::provide(self.0, file)
    }

    #[cfg(windows)]
    fn parent_name(&self) -> Option<String> {
        native::parent_name()
    }
}

/// Gives the command no input. `None` if it cannot start or takes too long.
pub(crate) fn capture(mut command: Command, limit: Duration) -> Option<Answer> {
    #[cfg(unix)]
    let _deferral = native::Deferral::start();
    command.stdin(Stdio::null());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = native::spawn(command).ok()?;
    let deadline = Instant::now() + limit;

    let streams = [drain(child.stdout.take()?), drain(child.stderr.take()?)];
    let [stdout, stderr] = streams.map(|stream| {
        let time_left = deadline.saturating_duration_since(Instant::now());
        stream.recv_timeout(time_left).ok()
    });
    if stdout.is_none() || stderr.is_none() {
        let _ = child.kill();
    }
    let status = native::wait(&mut child).ok()?;
    Some(Answer {
        success: status.success(),
        stdout: stdout?,
        stderr: stderr?,
    })
}

fn drain(mut stream: impl Read + Send + 'static) -> Receiver<BString> {
    let (sender, receiver) = mpsc::channel();
    // If no thread can be had, the sender is dropped and the caller sees that.
    let _ = thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        if stream.read_to_end(&mut bytes).is_ok() {
            let _ = sender.send(bytes.into());
        }
    });
    receiver
}
