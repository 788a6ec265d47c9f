//! The keeper: a process that starts one waiting pass, and ends it when it is no longer wanted.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, SystemTime};

use bstr::{BString, ByteSlice};

use super::baseline::{Baseline, Survey};
use super::post::{self, Ending, IDLE_LIMIT, Order, Post, Processes};
use crate::base::path::to_os_string;
use crate::base::{Diagnostic, Result};
use crate::cache::store::Store;
use crate::clang::job::Job;
use crate::clang::words::Words;
use crate::machine::{Machine, vars};
use crate::process::children::{self, Rank};
use crate::process::load::{Load, MEMORY_OF_JOB};
use crate::process::program::command_of;
use crate::process::unix::step_aside;
use crate::run::fallback::Fallback;
use crate::run::jobs::context::JobContext;
use crate::run::jobs::dependencies;

/// Our program acts as a keeper when it is started under this name.
pub(crate) const NAME: &str = "hipshim-standby";

/// How often the keeper checks that the pass is still wanted.
const TICK: Duration = Duration::from_millis(500);
/// All waiting passes together may use the total memory divided by this.
const MEMORY_DIVISOR: u64 = 4;
/// How many times the survey is tried, since a file may be saved while it runs.
const SURVEYS: usize = 3;

struct Keeper<'a> {
    machine: &'a dyn Machine,
    store: Store,
    post: Post,
    load: Load,
}

/// Starts a post's keeper, which inherits `lock` and outlives the command.
pub(super) fn start(
    context: &JobContext,
    store: &Store,
    post: &Post,
    lock: File,
) -> io::Result<()> {
    let mut command = Command::new("/proc/self/exe");
    command.arg0(NAME).args([&store.dir, &post.dir]);
    command.envs(
        context
            .environment
            .iter()
            .map(|(name, it)| (name, to_os_string(it))),
    );
    command.env_remove(vars::HIPSHIM_LOG);
    command
        .stdin(lock)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // In a process group of its own, the keeper does not get a Ctrl-C that is meant for the build.
    command.process_group(0);
    command.spawn().map(drop)
}

pub(crate) fn run(machine: &dyn Machine, typed: &[BString]) -> Result<i32> {
    let [store, post] = typed else {
        return Err(Diagnostic::new(format!("only hipshim itself runs {NAME}")));
    };
    step_aside().map_err(|error| Diagnostic::cannot("start", NAME, error))?;
    let keeper = Keeper {
        machine,
        store: Store::for_reading(PathBuf::from(to_os_string(store))),
        post: Post::at(to_os_string(post).into()),
        load: Load::of(machine),
    };
    let ending = match keeper.keep() {
        Ok(status) => Some(Ending::Ran(status.into_raw())),
        Err(Fallback::NoStandby(what)) => Some(Ending::Refused(what)),
        Err(why @ Fallback::UntrackedSearchDir) => Some(Ending::Refused(why.to_string())),
        Err(_) => None,
    };
    if ending.is_none_or(|it| keeper.post.write(post::ENDING, &it).is_err()) {
        keeper.post.remove();
    }
    Ok(0)
}

impl Keeper<'_> {
    fn keep(&self) -> Result<ExitStatus, Fallback> {
        let post = &self.post;
        let order: Order = post.read(post::ORDER).ok_or_else(unwelcome)?;
        // The build has priority, so wait until the machine has room.
        while self.load.room() == 0 {
            self.check_welcome()?;
            thread::sleep(TICK);
        }
        let job = Job::read(order.words, &[]);
        let mut tries =
            (0..SURVEYS).map(|_| Baseline::take(self.machine, &job, self.survey(&job)?));
        let settled = tries.find(|it| !matches!(it, Err(Fallback::HeadersChanged)));
        let baseline = settled.ok_or(Fallback::HeadersChanged)??;

        fs::write(post.path(post::HEAD), baseline.cut.head())?;
        make_pipe(&post.word(post::PIPE))?;
        let mut words = Words::of(&job.words);
        words.add(baseline.remappings(post));
        let announce = |clang| {
            let keeper = std::process::id();
            post.write(post::PROCESSES, &Processes { keeper, clang })?;
            post.write(post::BASELINE, &baseline)
        };
        Ok(self.watch(words.into(), announce)?)
    }

    fn survey(&self, job: &Job) -> Result<Survey, Fallback> {
        let (rule, headers, output) = (self.post.word("survey"), "headers", "preprocessed");
        // Clang appends to this file.
        fs::write(self.post.path(headers), "")?;
        let mut words = Words::of(&dependencies::listing_in(&job.words, &rule, true));
        words.set_action(&["-E", "-dD"]);
        words.set_value("-o", self.post.word(output));
        words.set_value("-header-include-file", self.post.word(headers));
        let started = SystemTime::now();
        if !self.watch(words.into(), |_| Ok(()))?.success() {
            return Err(Fallback::JobFailed(job.to_string()));
        }
        let headers = fs::read(self.post.path(headers))?;
        let text = fs::read(self.post.path(output))?;
        fs::remove_file(self.post.path(output))?;
        Ok(Survey {
            started,
            text,
            files: dependencies::read(&rule)?,
            headers: headers.lines().map(BString::from).collect(),
        })
    }

    /// Runs clang until it ends or is no longer wanted. `announce` is given its process id.
    fn watch(
        &self,
        words: Vec<BString>,
        announce: impl FnOnce(u32) -> io::Result<()>,
    ) -> io::Result<ExitStatus> {
        let mut command = command_of(&words);
        command.stdin(Stdio::null());
        command.stdout(File::create(self.post.path(post::STDOUT))?);
        command.stderr(File::create(self.post.path(post::STDERR))?);
        let mut clang = children::spawn(command, Rank::default())?;
        let announced = announce(clang.id());
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(children::wait(&mut clang)))?;
        let ended = announced.and_then(|()| {
            loop {
                match receiver.recv_timeout(TICK) {
                    Ok(status) => break status,
                    Err(_) => self.check_welcome()?,
                }
            }
        });
        children::stop(.., libc::SIGKILL);
        ended
    }

    fn check_welcome(&self) -> io::Result<()> {
        let post = &self.post;
        let has_dirs = post.path(post::ORDER).exists() && std::env::current_dir().is_ok();
        let is_welcome = has_dirs
            && match post.is_claimed() {
                true => post.has_claimant(),
                false => post.age() < IDLE_LIMIT && self.has_memory(),
            };
        is_welcome.then_some(()).ok_or_else(unwelcome)
    }

    /// Whether this pass and all newer ones fit in memory. So the oldest passes are the first to end.
    fn has_memory(&self) -> bool {
        let Some(memory) = self.load.memory() else {
            return true;
        };
        let posts = Post::all(&self.store);
        let newer = posts.iter().take_while(|it| it.dir != self.post.dir);
        let counted = newer.filter(|it| it.is_kept()).chain([&self.post]);
        let taken: u64 = counted
            .filter_map(Post::clang_status)
            .map(|it| it.memory)
            .sum();
        taken <= memory.total / MEMORY_DIVISOR && memory.available >= MEMORY_OF_JOB
    }
}

fn unwelcome() -> io::Error {
    io::ErrorKind::Interrupted.into()
}

fn make_pipe(path: &[u8]) -> io::Result<()> {
    let path = CString::new(path)?;
    // SAFETY: the pointer is to a C string that outlives the call.
    match unsafe { libc::mkfifo(path.as_ptr(), 0o600) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
