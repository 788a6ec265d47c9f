//! Launching on Unix.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::{fs, io};

pub(super) use super::children::wait;
pub(crate) use super::signals::{Deferral, stand_by};
use super::{children, signals};

/// Does the two things that we need of Rust's own start-up, which the compilers skip. A broken pipe
/// becomes an error and no signal, and no file of ours can take the place of a closed stream.
pub(crate) fn prepare_process() {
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

/// For a process that outlives its command. It lets go of the build's pipes and jobserver, and it and
/// its children give way to other work. It must have opened no file yet.
pub(crate) fn step_aside() -> io::Result<()> {
    /// Only root can undo this, so it is mild: somebody may come to wait for the work.
    const NICENESS: libc::c_int = 5;
    let entries = fs::read_dir("/proc/self/fd")?.flatten();
    let open = Vec::from_iter(entries.filter_map(|it| it.file_name().to_str()?.parse().ok()));
    // SAFETY: nothing of ours owns these descriptors, and the calls touch no memory.
    unsafe {
        for descriptor in open.into_iter().filter(|it| *it > libc::STDERR_FILENO) {
            libc::close(descriptor);
        }
        libc::nice(NICENESS);
    }
    Ok(())
}

/// Returns only if it fails. Only the kernel knows its limit on a command, so that is simply tried.
pub(super) fn replace_process(mut command: Command) -> io::Error {
    command.exec()
}

pub(super) fn spawn(command: Command) -> io::Result<Child> {
    children::spawn(command, Default::default())
}

/// A signal that ended the command ends us too.
pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    let die = || signals::die_of(status.signal().unwrap_or(libc::SIGKILL));
    status.code().unwrap_or_else(die)
}
