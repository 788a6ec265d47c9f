//! Signals, for the times when we wait for children instead of being replaced by one.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use libc::{SIGCHLD, SIGTERM, c_int};

/// The signals that are sent to end a process, or that a timer or a limit raises.
const FATAL: [c_int; 10] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    SIGTERM,
    libc::SIGALRM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGXCPU,
    libc::SIGVTALRM,
    libc::SIGPROF,
];

/// The signals that have come and are not yet handled.
pub struct Signals(signal_hook::iterator::Signals);

impl Signals {
    /// Catches the signals that end a build, unless our parent had us ignore them, as `nohup` does.
    pub fn watch() -> io::Result<Self> {
        let signals = signal_hook::iterator::Signals::new(fatal_signals().chain([SIGCHLD]))?;
        unblock(SIGCHLD);
        Ok(Self(signals))
    }

    /// Blocks until a child ends or a fatal signal comes, and returns the latter.
    pub fn wait(&mut self) -> Option<c_int> {
        self.0.wait().find(|&signal| signal != SIGCHLD)
    }

    /// Stops watching. Until the next `exec`, a fatal signal would otherwise be lost.
    pub fn restore(self) {
        for signal in fatal_signals() {
            let always = Arc::new(AtomicBool::new(true));
            let _ = signal_hook::flag::register_conditional_default(signal, always);
        }
    }

    pub fn pending(&mut self) -> Option<c_int> {
        self.0.pending().find(|&signal| signal != SIGCHLD)
    }
}

fn fatal_signals() -> impl Iterator<Item = c_int> {
    FATAL.into_iter().filter(|&signal| !is_ignored(signal))
}

/// Makes a blocked [`Signals::wait`] return. For other threads.
pub fn wake() {
    let _ = signal_hook::low_level::raise(SIGCHLD);
}

/// A blocked signal is inherited, and without this one no child would ever seem to end.
fn unblock(signal: c_int) {
    // SAFETY: the set is initialised before it is used, and the old mask is not asked for.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, std::ptr::null_mut());
    }
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: an all-zero `sigaction` is valid, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Starts a child that ends with us, even if we are killed outright.
pub fn spawn_tied(command: &mut Command) -> io::Result<Child> {
    #[cfg(target_os = "linux")]
    // SAFETY: `prctl` is async-signal-safe and touches no memory.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, SIGTERM);
            Ok(())
        });
    }
    command.spawn()
}

/// The child must not have been waited for, or its id may be another process's by now.
pub fn send(child: &Child, signal: c_int) {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(child.id() as libc::pid_t, signal) };
}

/// Ends this process by a signal, so that our parent sees that signal as the status.
pub fn die_of(signal: c_int) -> ! {
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}
