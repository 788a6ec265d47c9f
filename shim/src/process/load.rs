//! The jobs that one user's hipshim processes run together, and whether the machine has room for more.
//!
//! Each process holds a read lock on a byte range of the root directory, one byte for each of its jobs.
//! The kernel drops the lock however the process ends, and nothing is ever written.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::path::PathBuf;

use libc::{c_int, off_t};

use super::memory::Memory;
use crate::base::private::user_id;
use crate::machine::Machine;
use crate::machine::settings::JobCount;

/// The peak memory of a pass that includes a large library's headers.
pub(crate) const MEMORY_OF_JOB: u64 = 1 << 30;

/// The bytes are divided among the users, and a user's among the processes.
const BYTES_OF_USER: off_t = 1 << (off_t::BITS / 2);
const BYTES_OF_PROCESS: off_t = 1 << 10;

/// A process must have only one, since closing any descriptor of a file drops all its locks on that file.
pub(crate) struct Load {
    /// The root directory, opened for locking. If that failed, we see only our own jobs.
    locks: Option<File>,
    of_user: Range<off_t>,
    /// Where this process's bytes start. It is random, since process ids repeat across sandboxes.
    own: off_t,
    cores: usize,
    /// The directory that holds `proc` and `sys`.
    root: PathBuf,
}

impl Load {
    pub(crate) fn of(machine: &dyn Machine) -> Self {
        let root = machine.settings().system_root(machine.os()).to_native();
        let start = user_id() as off_t % (off_t::MAX / BYTES_OF_USER) * BYTES_OF_USER;
        let random = RandomState::new().hash_one(()) as off_t;
        let place = random.rem_euclid(BYTES_OF_USER / BYTES_OF_PROCESS);
        Self {
            locks: File::open(&root).ok(),
            of_user: start..start + BYTES_OF_USER,
            own: start + place * BYTES_OF_PROCESS,
            cores: JobCount::OnePerCore.get(),
            root: match root.join("proc").exists() {
                true => root,
                false => "/".into(),
            },
        }
    }

    /// Tells the other processes how many jobs this one runs. The count is at least one.
    pub(crate) fn declare(&self, jobs: usize) {
        let end = self.own + (jobs as off_t).clamp(1, BYTES_OF_PROCESS - 1);
        let unused = end..self.own + BYTES_OF_PROCESS;
        self.control(libc::F_SETLK, libc::F_RDLCK as c_int, self.own..end);
        self.control(libc::F_SETLK, libc::F_UNLCK as c_int, unused);
    }

    /// How many jobs this process could run beside those of other processes. Their jobs may have only
    /// just started, so we assume that none has taken its memory yet.
    pub(crate) fn room(&self) -> usize {
        let by_memory = |memory: Memory| (memory.available / MEMORY_OF_JOB) as usize;
        let most = self.memory().map_or(usize::MAX, by_memory).min(self.cores);
        most.saturating_sub(self.locked_within(self.of_user.clone()))
    }

    /// The program that replaces this one then holds the lock. Its children do not.
    pub(crate) fn keep_through_exec(&self) {
        if let Some(locks) = &self.locks {
            // SAFETY: the descriptor is open, and the call touches no memory.
            unsafe { libc::fcntl(locks.as_raw_fd(), libc::F_SETFD, 0) };
        }
    }

    pub(crate) fn memory(&self) -> Option<Memory> {
        Memory::read(&self.root)
    }

    /// Counts the bytes that other processes have locked. `F_GETLK` reports any one lock, so both sides
    /// of that lock are searched too.
    fn locked_within(&self, bytes: Range<off_t>) -> usize {
        let found = self.control(libc::F_GETLK, libc::F_WRLCK as c_int, bytes.clone());
        let is_ours =
            |it: &libc::flock| it.l_type as c_int != libc::F_UNLCK as c_int && it.l_len > 0;
        let Some(lock) = found.filter(is_ours) else {
            return 0;
        };
        let before = bytes.start..lock.l_start;
        let after = lock.l_start.saturating_add(lock.l_len)..bytes.end;
        lock.l_len as usize + self.locked_within(before) + self.locked_within(after)
    }

    fn control(&self, action: c_int, kind: c_int, bytes: Range<off_t>) -> Option<libc::flock> {
        let locks = self.locks.as_ref().filter(|_| !bytes.is_empty())?;
        // SAFETY: an all-zero `flock` is valid, and the call only reads it and fills it in.
        unsafe {
            let mut lock: libc::flock = std::mem::zeroed();
            lock.l_type = kind as _;
            lock.l_start = bytes.start;
            lock.l_len = bytes.end - bytes.start;
            (libc::fcntl(locks.as_raw_fd(), action, &mut lock) == 0).then_some(lock)
        }
    }
}
