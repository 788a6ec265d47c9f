//! The children that are running, so that any thread can end them with all that they have started.

use std::ops::RangeBounds;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use libc::c_int;

use super::usage::Usage;

/// How long [`stop`] waits for the processes to go.
const GRACE: Duration = Duration::from_secs(2);

/// The fatal signal that has come, or zero.
pub(super) static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// The id of each child, and the rank that it was given.
static RUNNING: Mutex<Vec<(u32, Rank)>> = Mutex::new(Vec::new());

/// Which job, or part of a job, a child belongs to. Earlier jobs sort first, each before its parts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub job: usize,
    pub part: Option<usize>,
}

impl Rank {
    pub(crate) fn of_job(job: usize) -> Self {
        Self { job, part: None }
    }
}

pub(super) fn signal() -> Option<c_int> {
    Some(SIGNAL.load(Ordering::SeqCst) as c_int).filter(|signal| *signal != 0)
}

/// Starts a child that ends with this thread, even if we are killed outright.
pub(crate) fn spawn(mut command: Command, rank: Rank) -> io::Result<Child> {
    #[cfg(target_os = "linux")]
    // SAFETY: `prctl` is async-signal-safe and touches no memory.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
            Ok(())
        });
    }
    let mut running = running();
    if signal().is_some() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let child = command.spawn()?;
    running.push((child.id(), rank));
    Ok(child)
}

pub(crate) fn wait(child: &mut Child) -> io::Result<ExitStatus> {
    Ok(wait_and_measure(child)?.0)
}

pub(crate) fn wait_and_measure(child: &mut Child) -> io::Result<(ExitStatus, Usage)> {
    // The child stays a zombie until it is off the list, so that its id cannot be reused before then.
    // SAFETY: an all-zero `siginfo_t` is valid, and the call only fills it in.
    let await_end = || unsafe {
        let options = libc::WEXITED | libc::WNOWAIT;
        libc::waitid(libc::P_PID, child.id(), &mut std::mem::zeroed(), options)
    };
    while await_end() == -1 && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted {}
    running().retain(|(id, _)| *id != child.id());
    // SAFETY: the same holds for `rusage`.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed() });
    match unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok((ExitStatus::from_raw(status), Usage::of(&usage))),
    }
}

/// Signals the children of these ranks and all their descendants, since neither nvcc nor clang's linker
/// wrapper forwards a signal.
pub(crate) fn stop(ranks: impl RangeBounds<Rank>, signal: c_int) {
    let running = running();
    let chosen = running.iter().filter(|(_, rank)| ranks.contains(rank));
    let mut ids: Vec<u32> = chosen.map(|(id, _)| *id).collect();
    let mut next = 0;
    while let Some(&id) = ids.get(next) {
        // Once it is stopped, it starts no child that we would miss.
        send(id, libc::SIGSTOP);
        ids.extend(children_of(id));
        next += 1;
    }
    for signal in [signal, libc::SIGCONT] {
        ids.iter().for_each(|id| send(*id, signal));
    }
    let deadline = Instant::now() + GRACE;
    while ids.iter().any(|id| is_alive(*id)) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
}

fn running() -> MutexGuard<'static, Vec<(u32, Rank)>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn send(id: u32, signal: c_int) {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(id as libc::pid_t, signal) };
}

fn children_of(id: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{id}/task"))
        .into_iter()
        .flatten();
    let read = |thread: fs::DirEntry| fs::read_to_string(thread.path().join("children")).ok();
    let ids: String = threads.flatten().filter_map(read).collect();
    ids.split_whitespace().flat_map(str::parse).collect()
}

/// A zombie counts as dead, since its `exe` link cannot be read.
fn is_alive(id: u32) -> bool {
    fs::read_link(format!("/proc/{id}/exe")).is_ok()
}
