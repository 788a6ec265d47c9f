//! What the kernel says of another process.

use std::fs;
use std::time::Duration;

/// The unit of CPU time in `/proc`, on every machine that runs ROCm.
const TICK: Duration = Duration::from_millis(10);

pub(crate) struct Status {
    /// It waits for another process, and not for a core or a disk.
    pub is_asleep: bool,
    /// By a signal or by a debugger.
    pub is_stopped: bool,
    pub cpu_time: Duration,
    /// Resident, in bytes.
    pub memory: u64,
}

impl Status {
    pub(crate) fn of(process: u32) -> Option<Self> {
        let line = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
        let (_, after_name) = line.rsplit_once(") ")?;
        let fields = Vec::from_iter(after_name.split(' '));
        // The numbers are those of proc_pid_stat(5), where the name is the second field.
        let field = |number: usize| fields.get(number - 3).copied();
        let count = |number: usize| field(number)?.parse::<u32>().ok();
        // SAFETY: `sysconf` touches no memory.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
        Some(Self {
            is_asleep: field(3)? == "S",
            is_stopped: matches!(field(3)?, "T" | "t"),
            cpu_time: TICK * count(14)? + TICK * count(15)?,
            memory: page_size * u64::from(count(24)?),
        })
    }
}
