//! The jobs that one user's hipshim processes run together, and whether the machine has room for more.
//!
//! Each process holds a read lock on the root directory, with one byte for each of its jobs. The
//! kernel drops that when the process ends, however it ends, and nothing is ever written.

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

/// What a pass with a large library's headers takes at its peak.
pub(crate) const MEMORY_OF_JOB: u64 = 1 << 30;

/// The bytes are divided among the users, and a user's among the processes.
const BYTES_OF_USER: off_t = 1 << (off_t::BITS / 2);
const BYTES_OF_PROCESS: off_t = 1 << 10;

/// A process has only one, since closing any would end the lock of all.
pub(crate) struct Load {
    /// Without it, we see only our own jobs.
    locks: Option<File>,
    of_user: Range<off_t>,
    /// Where this process's bytes start. Its id will not do, as sandboxes give out the same ones.
    own: off_t,
    cores: usize,
    /// It holds `proc` and `sys`.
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

    /// Tells the others how many jobs this process runs. It counts as one at least.
    pub(crate) fn declare(&self, jobs: usize) {
        let end = self.own + (jobs as off_t).clamp(1, BYTES_OF_PROCESS - 1);
        let unused = end..self.own + BYTES_OF_PROCESS;
        self.control(libc::F_SETLK, libc::F_RDLCK as c_int, self.own..end);
        self.control(libc::F_SETLK, libc::F_UNLCK as c_int, unused);
    }

    /// How many jobs this process could run beside those of the others. Theirs may have only just
    /// started, so each is expected to take its memory yet.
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

    /// The bytes that other processes hold. The kernel names any one lock of a range.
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
