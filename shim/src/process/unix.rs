//! Launching on Unix.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

use super::signals;
use super::signals::Signals;

/// Does the two things that we need of Rust's own start-up, which the compilers skip. A broken pipe
/// becomes an error and no signal, and no file of ours can take the place of a closed stream.
pub fn prepare_process() {
    // SAFETY: no other thread exists yet, and the only pointer is to a C string literal.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        for stream in 0..3 {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }
}

/// Replaces this process. Only the kernel knows its limit for sure, so it is simply tried.
pub fn run_unless_too_long(mut command: Command) -> io::Result<Option<i32>> {
    let error = command.exec();
    if error.kind() == io::ErrorKind::ArgumentListTooLong {
        Ok(None)
    } else {
        Err(error)
    }
}

/// Waits for a command, and hands its temporary files back. If a signal has ended it, they are
/// dropped, and that signal ends us too.
pub fn run_with_files<Files>(
    prepare: impl FnOnce() -> io::Result<(Command, Files)>,
) -> io::Result<(i32, Files)> {
    // Before the files exist, so that no signal can leave them behind.
    let mut signals = Signals::watch()?;
    let (mut command, files) = prepare()?;
    let mut child = signals::spawn_tied(&mut command)?;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if let Some(signal) = signals.wait() {
            signals::send(&child, signal);
        }
    };
    if let Some(code) = status.code() {
        return Ok((code, files));
    }
    drop(files);
    signals::die_of(status.signal().unwrap_or(libc::SIGKILL))
}
