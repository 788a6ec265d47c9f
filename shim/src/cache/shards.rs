//! The files of a store, in 256 directories with a counter of bytes for each. A write looks at the
//! counters, and an eviction at a sample of the files, so neither costs more in a larger store.
//!
//! Files directly in the store's directory, where release 0.1 writes them, are counted too and evicted first.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::statistics;

const COUNT: usize = 256;
const PARENT: &str = "shards";
const COUNTERS: &str = "counters";

/// The least space that a file takes.
const BLOCK: u64 = 4096;
/// An eviction reads shards until it has this many files to choose from.
const SAMPLE: usize = 256;
/// How long to wait for the counters' lock. A build that is suspended while holding it must not
/// block the others.
const LOCK_TIME: Duration = Duration::from_secs(2);

/// The shards of the store in this directory.
pub(super) struct Shards<'a>(pub &'a Path);

/// Sorts from the least recently used.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StoredFile {
    used: SystemTime,
    pub size: u64,
    pub path: PathBuf,
}

/// The bytes in each shard. A killed build can leave a counter too high, until an eviction reads that shard.
#[derive(Default, Serialize, Deserialize)]
struct Counters {
    bytes: Vec<u64>,
    /// Where the next sample starts.
    next_shard: usize,
    unsharded_bytes: u64,
    /// The modification time of the store's directory when `unsharded_bytes` was counted.
    unsharded_at: Option<SystemTime>,
}

impl Shards<'_> {
    /// `key` is a digest in hexadecimal.
    pub(super) fn file(&self, key: &str, extension: &str) -> PathBuf {
        self.dir(shard_of(key)).join(format!("{key}.{extension}"))
    }

    /// Counts a file that is about to be written, less any file that it replaces, and returns its path.
    pub(super) fn reserve(&self, key: &str, extension: &str, size: u64) -> io::Result<PathBuf> {
        let (shard, file) = (shard_of(key), self.file(key, extension));
        make_dir(&self.dir(shard))?;
        self.with_counters(|counters| {
            let replaced = StoredFile::at(file.clone()).map_or(0, |it| it.size);
            let bytes = &mut counters.bytes[shard];
            *bytes = bytes
                .saturating_sub(replaced)
                .saturating_add(size.max(BLOCK));
        })?;
        Ok(file)
    }

    /// Evicts files down to the limit, and gives the size of the rest.
    pub(super) fn trim(&self, limit: u64) -> io::Result<u64> {
        make_dir(&self.0.join(PARENT))?;
        self.with_counters(|counters| {
            if counters.total() > limit && counters.unsharded_bytes > 0 {
                for file in self.unsharded_files() {
                    let _ = fs::remove_file(file.path);
                }
                counters.unsharded_bytes = 0;
            }
            while counters.total() > limit && self.evict_from_sample(counters, limit) {}
            counters.total()
        })
    }

    pub(super) fn all_files(&self) -> Vec<StoredFile> {
        let sharded = (0..COUNT).flat_map(|shard| files_in(&self.dir(shard)));
        sharded.chain(self.unsharded_files()).collect()
    }

    /// Returns whether any file was evicted.
    fn evict_from_sample(&self, counters: &mut Counters, limit: u64) -> bool {
        let mut sample = Vec::new();
        for _ in 0..COUNT {
            let shard = counters.next_shard % COUNT;
            let files = files_in(&self.dir(shard));
            counters.bytes[shard] = size_of_all(&files);
            counters.next_shard = shard + 1;
            sample.extend(files.into_iter().map(|file| (file, shard)));
            if sample.len() >= SAMPLE {
                break;
            }
        }
        sample.sort();
        // Other shards are likely to have older files than this sample's newer half.
        sample.truncate(sample.len().div_ceil(2));
        let mut has_evicted = false;
        for (file, shard) in sample {
            if counters.total() > limit && fs::remove_file(file.path).is_ok() {
                counters.bytes[shard] -= file.size;
                has_evicted = true;
            }
        }
        has_evicted
    }

    fn with_counters<T>(&self, change: impl FnOnce(&mut Counters) -> T) -> io::Result<T> {
        let path = self.0.join(PARENT).join(COUNTERS);
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        let deadline = Instant::now() + LOCK_TIME;
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < deadline
        {
            thread::sleep(Duration::from_millis(1));
        }

        let mut text = Vec::new();
        file.read_to_end(&mut text)?;
        let mut counters: Counters = serde_json::from_slice(&text).unwrap_or_default();
        self.count_what_is_unknown(&mut counters)?;
        let outcome = change(&mut counters);
        let text = serde_json::to_vec(&counters)?;
        file.write_all_at(&text, 0)?;
        file.set_len(text.len() as u64)?;
        Ok(outcome)
    }

    fn count_what_is_unknown(&self, counters: &mut Counters) -> io::Result<()> {
        if counters.bytes.len() != COUNT {
            let count = |shard| size_of_all(&files_in(&self.dir(shard)));
            counters.bytes = (0..COUNT).map(count).collect();
        }
        let changed = Some(fs::metadata(self.0)?.modified()?);
        if counters.unsharded_at != changed {
            counters.unsharded_bytes = size_of_all(&self.unsharded_files());
            counters.unsharded_at = changed;
        }
        Ok(())
    }

    fn dir(&self, shard: usize) -> PathBuf {
        self.0.join(format!("{PARENT}/{shard:02x}"))
    }

    fn unsharded_files(&self) -> Vec<StoredFile> {
        let mut files = files_in(self.0);
        files.retain(|file| !file.path.ends_with(statistics::FILE_NAME));
        files
    }
}

impl Counters {
    fn total(&self) -> u64 {
        let shards = self.bytes.iter().copied();
        shards.fold(self.unsharded_bytes, u64::saturating_add)
    }
}

impl StoredFile {
    fn at(path: PathBuf) -> Option<Self> {
        let metadata = fs::symlink_metadata(&path).ok().filter(|it| !it.is_dir())?;
        Some(Self {
            used: metadata.modified().ok()?,
            size: metadata.len().max(BLOCK),
            path,
        })
    }
}

pub(super) fn size_of_all(files: &[StoredFile]) -> u64 {
    files.iter().map(|file| file.size).sum()
}

/// If the store has just been cleared, this makes its directory too, which has to be private.
fn make_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

fn shard_of(key: &str) -> usize {
    usize::from_str_radix(&key[..2], 16).unwrap_or_default()
}

fn files_in(dir: &Path) -> Vec<StoredFile> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter_map(|it| StoredFile::at(it.path())).collect()
}
