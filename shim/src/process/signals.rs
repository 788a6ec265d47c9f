//! Signals, for the times when we wait for children instead of being replaced by one.

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicUsize};
use std::sync::{Arc, LazyLock, Once};
use std::thread;

use libc::c_int;
use signal_hook::flag;
use signal_hook::iterator::Signals;

use super::children;

/// The signals that are sent to end a process, or that a timer or a limit raises.
const FATAL: [c_int; 10] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGALRM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGXCPU,
    libc::SIGVTALRM,
    libc::SIGPROF,
];

/// Whether a fatal signal ends us at once.
static IS_IMMEDIATE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));

/// While this value lives, a fatal signal ends our children and lets no new one start. The signal ends
/// us only when the value is dropped, so everything created after it has been cleaned up by then.
pub(crate) struct Deferral {
    is_outermost: bool,
}

impl Deferral {
    /// Leaves out the signals that our parent had us ignore, as `nohup` does.
    pub(super) fn start() -> io::Result<Self> {
        static WATCH: Once = Once::new();
        let mut outcome = Ok(());
        WATCH.call_once(|| outcome = watch(&children::SIGNAL));
        outcome?;
        let is_outermost = IS_IMMEDIATE.swap(false, SeqCst);
        Ok(Self { is_outermost })
    }

    pub(super) fn is_in_force() -> bool {
        !IS_IMMEDIATE.load(SeqCst)
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        IS_IMMEDIATE.store(self.is_outermost, SeqCst);
        if let Some(signal) = children::signal().filter(|_| self.is_outermost) {
            die_of(signal);
        }
    }
}

/// Runs a command and forwards our signals to it, as if it had replaced us. This costs far less than a
/// [`Deferral`] with its thread, but the child survives if we get `kill -9`.
pub(crate) fn stand_by(mut command: Command) -> io::Result<ExitStatus> {
    static CHILD: AtomicU32 = AtomicU32::new(0);
    /// A signal that came before the child's id was known, or zero.
    static EARLY: AtomicI32 = AtomicI32::new(0);
    extern "C" fn pass_on(signal: c_int) {
        match CHILD.load(SeqCst) {
            0 => EARLY.store(signal, SeqCst),
            child => children::send(child, signal),
        }
    }

    let fatal = prepare_to_wait();
    let handle_with = |handler: libc::sighandler_t| {
        for &signal in &fatal {
            // SAFETY: our handler only uses atomics and calls `kill`.
            unsafe { libc::signal(signal, handler) };
        }
    };
    // Install the handler before the child starts, or a signal could end us and leave the child running.
    handle_with(pass_on as *const () as libc::sighandler_t);
    let status = command.spawn().and_then(|mut child| {
        CHILD.store(child.id(), SeqCst);
        if let signal @ 1.. = EARLY.swap(0, SeqCst) {
            pass_on(signal);
        }
        child.wait()
    });
    handle_with(libc::SIG_DFL);
    match EARLY.load(SeqCst) {
        0 => status,
        signal => die_of(signal),
    }
}

/// Gives the fatal signals that are to be handled.
fn prepare_to_wait() -> Vec<c_int> {
    // SAFETY: this installs no handler. SIGCHLD is reset because no child can be waited for while it is
    // ignored.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    FATAL.into_iter().filter(|it| !is_ignored(*it)).collect()
}

fn watch(received: &Arc<AtomicUsize>) -> io::Result<()> {
    let fatal = prepare_to_wait();
    for &signal in &fatal {
        // In this order, a signal that arrives while a `Deferral` is dropped is seen by `drop` or by
        // the handler.
        flag::register_usize(signal, Arc::clone(received), signal as usize)?;
        flag::register_conditional_default(signal, Arc::clone(&IS_IMMEDIATE))?;
    }
    let mut signals = Signals::new(fatal)?;
    let pass_on = move || signals.forever().for_each(|it| children::stop(.., it));
    thread::Builder::new().spawn(pass_on).map(drop)
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: an all-zero `sigaction` is valid, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends this process by a signal, so that our parent sees that signal as the status.
pub(super) fn die_of(signal: c_int) -> ! {
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}
