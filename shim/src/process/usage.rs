//! What a process has used, with the children that it has waited for.

use std::time::Duration;

use crate::machine::Machine;

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub cpu: Duration,
    /// The most that any one of those processes had resident, in bytes.
    pub memory: u64,
}

impl Usage {
    /// Of all children that have ended. Windows does not add them up.
    pub(crate) fn of_children() -> Self {
        #[cfg(windows)]
        return Self::default();
        #[cfg(unix)]
        // SAFETY: an all-zero `rusage` is valid, and the call only fills it in.
        unsafe {
            let mut usage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
            Self::of(&usage)
        }
    }

    #[cfg(unix)]
    pub(super) fn of(usage: &libc::rusage) -> Self {
        let time = |it: libc::timeval| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1000);
        Self {
            cpu: time(usage.ru_utime) + time(usage.ru_stime),
            memory: usage.ru_maxrss as u64 * 1024,
        }
    }
}

/// The total memory that a build may use, in bytes. It is not known on Windows.
#[cfg_attr(windows, allow(unused_variables))]
pub(crate) fn memory_of(machine: &dyn Machine) -> Option<u64> {
    #[cfg(windows)]
    return None;
    #[cfg(unix)]
    Some(super::load::Load::of(machine).memory()?.total)
}
