//! A post is the directory through which a waiting pass, its keeper and the next compile communicate.
//!
//! Removing the directory ends the pass.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use bstr::BString;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::{Path, private};
use crate::cache::store::Store;
use crate::process::mailbox;
use crate::process::status::Status;

pub(super) const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
const MOST_PASSES: usize = 16;

// A post's files, in the order in which they are created.
/// The keeper holds a lock on this file for as long as it lives.
const LOCK: &str = "lock";
pub(super) const ORDER: &str = "order";
pub(super) const HEAD: &str = "head";
pub(super) const PIPE: &str = "pipe";
pub(super) const STDOUT: &str = "stdout";
pub(super) const STDERR: &str = "stderr";
pub(super) const PROCESSES: &str = "processes";
pub(super) const BASELINE: &str = "baseline";
/// The compile that has claimed the pass holds a lock on this file.
const CLAIM: &str = "claim";
pub(super) const RULE: &str = "rule";
pub(super) const IR: &str = "ir";
pub(super) const ENDING: &str = "ending";

/// The file for one of the pass's inputs.
pub(super) fn input(number: usize) -> String {
    format!("input-{number}")
}

pub(super) struct Post {
    pub dir: PathBuf,
    /// Holds the lock, if this process has claimed the post.
    claim: Option<File>,
}

/// What the keeper is to run.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    /// The pass, as a message names it.
    pub title: String,
    /// A digest of all that decides the result, except the source and its headers.
    pub key: String,
    /// A front end whose inputs and outputs are in the post.
    pub words: Vec<BString>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Processes {
    pub keeper: u32,
    pub clang: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Ending {
    /// With the status that `wait` gave.
    Ran(i32),
    /// The pass cannot go on standby. The text names the obstacle.
    Refused(String),
}

/// A pass on standby, for `hipshim cache`.
#[derive(Serialize)]
pub(crate) struct Waiting {
    pub pass: String,
    /// Clang's process id. `None` until clang has started.
    pub process: Option<u32>,
    /// Whether clang has read the headers and is blocked on the pipe.
    pub ready: bool,
    pub bytes: u64,
}

impl Post {
    pub(super) fn at(dir: PathBuf) -> Self {
        Self { dir, claim: None }
    }

    /// Removes surplus and abandoned posts, then creates a new one. Also returns its locked lock file,
    /// which the keeper is to hold.
    pub(super) fn create(store: &Store, identity: &str) -> io::Result<(Self, File)> {
        let (kept, ended): (Vec<_>, Vec<_>) = Self::all(store).into_iter().partition(Self::is_kept);
        let surplus = kept.iter().skip(MOST_PASSES - 1);
        let forgotten = ended.iter().filter(|it| it.age() > IDLE_LIMIT);
        surplus.chain(forgotten).for_each(Self::remove);

        private::make(&parent(store))?;
        let dir = tempfile::TempDir::with_prefix_in(identity, parent(store))?;
        let post = Self::at(dir.keep());
        let lock = File::create(post.path(LOCK))?;
        lock.lock()?;
        Ok((post, lock))
    }

    /// The newest comes first.
    pub(super) fn all(store: &Store) -> Vec<Self> {
        let entries = fs::read_dir(parent(store)).into_iter().flatten().flatten();
        let mut posts = Vec::from_iter(entries.map(|it| Self::at(it.path())));
        posts.sort_by_cached_key(|it| std::cmp::Reverse(it.created()));
        posts
    }

    /// Claims and returns every unclaimed post of the pass with this identity.
    pub(super) fn claim_all(store: &Store, identity: &str) -> Vec<Self> {
        let mut posts = Self::all(store);
        posts.retain(|it| {
            Path::from_native(&it.dir)
                .name()
                .starts_with(identity.as_bytes())
        });
        posts.retain_mut(|post| {
            let claim = File::create_new(post.path(CLAIM));
            post.claim = claim.ok().filter(|it| it.lock().is_ok());
            post.claim.is_some()
        });
        posts
    }

    pub(super) fn is_claimed(&self) -> bool {
        self.path(CLAIM).exists()
    }

    /// Whether the compile that claimed the post is still running.
    pub(super) fn has_claimant(&self) -> bool {
        self.is_locked(CLAIM)
    }

    /// Whether its keeper lives.
    pub(super) fn is_kept(&self) -> bool {
        self.is_locked(LOCK)
    }

    pub(super) fn age(&self) -> Duration {
        let elapsed = self.created().and_then(|it| it.elapsed().ok());
        elapsed.unwrap_or_default()
    }

    pub(super) fn clang_status(&self) -> Option<Status> {
        Status::of(self.read::<Processes>(PROCESSES)?.clang)
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    pub(super) fn word(&self, name: &str) -> BString {
        Path::from_native(self.path(name)).to_word()
    }

    pub(super) fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        mailbox::read(&self.path(name)).ok()
    }

    pub(super) fn write(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        mailbox::write(&self.path(name), value)
    }

    pub(super) fn remove(&self) {
        // The order goes first, since removing the directory may fail while the keeper is adding files.
        let _ = fs::remove_file(self.path(ORDER));
        let _ = fs::remove_dir_all(&self.dir);
    }

    fn is_locked(&self, name: &str) -> bool {
        File::open(self.path(name)).is_ok_and(|it| it.try_lock_shared().is_err())
    }

    fn created(&self) -> Option<SystemTime> {
        let oldest = fs::metadata(self.path(LOCK)).or_else(|_| fs::metadata(&self.dir));
        oldest.and_then(|it| it.modified()).ok()
    }
}

pub(crate) fn waiting(store: &Store) -> Vec<Waiting> {
    let describe = |post: &Post| {
        let status = post.clang_status();
        Some(Waiting {
            pass: post.read::<Order>(ORDER)?.title,
            process: post.read::<Processes>(PROCESSES).map(|it| it.clang),
            ready: status.as_ref().is_some_and(|it| it.is_asleep) && post.path(BASELINE).exists(),
            bytes: status.map_or(0, |it| it.memory),
        })
    };
    let posts = Post::all(store);
    let idle = posts.iter().filter(|it| it.is_kept() && !it.is_claimed());
    idle.filter_map(describe).collect()
}

fn parent(store: &Store) -> PathBuf {
    store.dir.join("standby")
}
