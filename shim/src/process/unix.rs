//! Launching on Unix.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::{fs, io};

pub(super) use super::children::wait;
pub(crate) use super::signals::{Deferral, stand_by};
use super::{children, signals};

/// Does the two things that we need from Rust's runtime start-up, which our compiler programs skip. A broken
/// pipe becomes an error instead of a signal, and no file that we open can become a closed standard stream.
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

/// For a process that outlives its command: closes the build's pipes and jobserver, and lowers the
/// priority of this process and its children. Call it before opening any file.
pub(crate) fn step_aside() -> io::Result<()> {
    /// Mild, since only root can raise the priority again and a compile may later wait for this work.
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

/// Returns only on failure. Only the kernel knows how long a command may be, so we do not check first.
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
