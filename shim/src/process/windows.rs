//! Launching on Windows, which has no `exec`: we wait, and the compiler's life is tied to ours.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};

use windows_sys::Win32::Foundation::{CloseHandle, HANDLE, TRUE};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;
use windows_sys::core::BOOL;

use crate::base::quoting::Dialect;

/// The system's limit is 32,767 UTF-16 units; bytes never count fewer.
const MAX_COMMAND_LINE: usize = 32_000;

pub(super) fn spawn(mut command: Command) -> io::Result<Child> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let quoted = words.map(|word| Dialect::Windows.quote(word.as_encoded_bytes()));
    let length: usize = quoted.map(|word| word.len() + 1).sum();
    if length > MAX_COMMAND_LINE {
        return Err(io::ErrorKind::ArgumentListTooLong.into());
    }
    command.spawn()
}

pub(super) fn wait(child: &mut Child) -> io::Result<ExitStatus> {
    child.wait()
}

pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

pub(super) fn parent_name() -> Option<String> {
    let processes = all_processes();
    let with_id = |id: u32| processes.iter().find(|it| it.th32ProcessID == id);
    let parent = with_id(with_id(std::process::id())?.th32ParentProcessID)?;
    let name = parent.szExeFile.split(|unit| *unit == 0).next()?;
    Some(String::from_utf16_lossy(name))
}

fn all_processes() -> Vec<PROCESSENTRY32W> {
    let mut processes = Vec::new();
    let mut entry = PROCESSENTRY32W {
        dwSize: size_of::<PROCESSENTRY32W>() as u32,
        ..Default::default()
    };
    // SAFETY: the entry states its own size. If there is no snapshot, the later calls fail harmlessly.
    unsafe {
        let snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
        let mut has_entry = Process32FirstW(snapshot, &mut entry);
        while has_entry == TRUE {
            processes.push(entry);
            has_entry = Process32NextW(snapshot, &mut entry);
        }
        CloseHandle(snapshot);
    }
    processes
}

static IS_IN_FORCE: AtomicBool = AtomicBool::new(false);

/// While this lives, Ctrl-C ends only our children, whose life is tied to ours.
pub(crate) struct Deferral(Option<Job>);

impl Deferral {
    pub(super) fn start() -> io::Result<Self> {
        outlast_ctrl_c();
        let is_outermost = !IS_IN_FORCE.swap(true, Ordering::SeqCst);
        Ok(Self(is_outermost.then(Job::join).flatten()))
    }
}

/// After a normal end, what the compiler left running may stay: a cache's server, for one.
impl Drop for Deferral {
    fn drop(&mut self) {
        if let Some(job) = &self.0 {
            job.set_limits(JOB_OBJECT_LIMIT_BREAKAWAY_OK);
            IS_IN_FORCE.store(false, Ordering::SeqCst);
        }
    }
}

/// The console sends Ctrl-C to the compiler too. We stay to clean up and to pass on its exit code.
fn outlast_ctrl_c() {
    extern "system" fn handled(_event: u32) -> BOOL {
        TRUE
    }
    // SAFETY: the handler is a plain function that lives as long as the program.
    unsafe { SetConsoleCtrlHandler(Some(handled), TRUE) };
}

/// A job that ends all its processes when our handle to it closes, as it does when we are killed.
struct Job(HANDLE);

impl Job {
    /// We join before the compiler starts, so that it is never outside. Failing to is no reason not
    /// to build.
    fn join() -> Option<Self> {
        // SAFETY: null asks for default security and no name.
        let job = Self(unsafe { CreateJobObjectW(std::ptr::null(), std::ptr::null()) });
        let is_ready = !job.0.is_null()
            && job.set_limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK);
        // SAFETY: both handles are valid.
        (is_ready && unsafe { AssignProcessToJobObject(job.0, GetCurrentProcess()) } != 0)
            .then_some(job)
    }

    fn set_limits(&self, flags: u32) -> bool {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        let size = size_of_val(&limits) as u32;
        // SAFETY: the pointer and size describe `limits`, which has the type that this class needs.
        unsafe {
            SetInformationJobObject(
                self.0,
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size,
            ) != 0
        }
    }
}
