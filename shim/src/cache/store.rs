//! A private directory of entries, within a size limit.
//!
//! An entry is its content and a record in JSON, each put in place by a rename. The record holds
//! the content's checksum, so a half-replaced or damaged entry is only a miss.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::shards::{self, Shards};
use super::statistics::Statistics;
use crate::base::private::{self, is_private, user_id};
use crate::base::{Path, atomic};
use crate::machine::Machine;

// The extensions of an entry's files.
const NOTE: &str = "note";
const RECORD: &str = "json";
const LOCK: &str = "lock";

const NOTE_LIFE: Duration = Duration::from_secs(24 * 3600);
const RECORD_READ_LIMIT: usize = 16 << 20;

/// One user's cache.
pub(crate) struct Store {
    pub dir: PathBuf,
    pub limit: u64,
}

/// What is known about an entry. `D` is the caller's part.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record<D> {
    /// `None` when the entry says that its content cannot be used.
    checksum: Option<String>,
    pub details: D,
}

/// The kinds of content.
#[derive(Clone, Copy)]
pub(crate) enum EntryKind {
    Headers,
    Results,
    Messages,
}

/// An exclusive lock for making one entry.
pub(crate) struct Lock(#[expect(dead_code, reason = "closing it ends the lock")] File);

/// What a store holds.
#[derive(Serialize)]
pub(crate) struct Usage {
    pub headers: usize,
    pub results: usize,
    pub bytes: u64,
}

impl EntryKind {
    fn extension(self) -> &'static str {
        match self {
            Self::Headers => "pch",
            Self::Results => "out",
            Self::Messages => "msg",
        }
    }
}

impl<D> Record<D> {
    pub(crate) fn has_content(&self) -> bool {
        self.checksum.is_some()
    }
}

impl Store {
    /// The store in a directory that the user named. It has a subdirectory of its own, so that nothing
    /// else there is ever removed.
    pub(crate) fn within(parent: &Path, limit: u64) -> Self {
        let dir = parent.to_native().join(format!("headers-v1-{}", user_id()));
        Self { dir, limit }
    }

    /// Opens a store that another process has prepared.
    pub(crate) fn for_reading(dir: PathBuf) -> Self {
        Self { dir, limit: 0 }
    }

    /// Makes the directory if need be, and says whether it may be used.
    pub(crate) fn prepare(&self) -> bool {
        private::make(&self.dir).is_ok() && self.is_private()
    }

    pub(crate) fn is_private(&self) -> bool {
        is_private(&self.dir)
    }

    pub(crate) fn statistics(&self) -> Statistics {
        Statistics::in_dir(&self.dir)
    }

    pub(crate) fn record<D: DeserializeOwned>(
        &self,
        machine: &dyn Machine,
        key: &str,
    ) -> Option<Record<D>> {
        let file = Path::from_native(self.file(key, RECORD));
        serde_json::from_slice(&machine.read_start(&file, RECORD_READ_LIMIT)?).ok()
    }

    /// The entry's content, if it is intact. That counts as a use.
    pub(crate) fn content<D>(
        &self,
        kind: EntryKind,
        key: &str,
        record: &Record<D>,
    ) -> Option<PathBuf> {
        let file = self.file(key, kind.extension());
        if !file.is_file() || Some(checksum(&file).ok()?) != record.checksum {
            return None;
        }
        for used in [&file, &self.file(key, RECORD)] {
            let _ = File::open(used).and_then(|used| used.set_modified(SystemTime::now()));
        }
        Some(file)
    }

    /// Fails with `WouldBlock` while another process is making the entry.
    pub(crate) fn lock(&self, key: &str) -> io::Result<Lock> {
        let file = self.empty_file(key, LOCK)?;
        file.try_lock()?;
        Ok(Lock(file))
    }

    /// Stores a copy of a file, and makes room for it.
    pub(crate) fn put(
        &self,
        kind: EntryKind,
        key: &str,
        content: &std::path::Path,
        details: impl Serialize,
    ) -> io::Result<()> {
        let checksum = Some(checksum(content)?);
        let mut content = File::open(content)?;
        let file = self
            .shards()
            .reserve(key, kind.extension(), content.metadata()?.len())?;
        atomic::replace(&file, |copy| io::copy(&mut content, copy))?;
        self.put_record(key, &Record { checksum, details })
    }

    /// Stores an entry that has no content, such as one that is not worth making again.
    pub(crate) fn put_details(&self, key: &str, details: impl Serialize) -> io::Result<()> {
        let checksum = None;
        self.put_record(key, &Record { checksum, details })
    }

    /// A note says only that something has happened, and is forgotten after a day.
    pub(crate) fn put_note(&self, key: &str) -> io::Result<()> {
        self.empty_file(key, NOTE)?.set_modified(SystemTime::now())
    }

    pub(crate) fn has_note(&self, key: &str) -> bool {
        let written = fs::metadata(self.file(key, NOTE)).and_then(|note| note.modified());
        written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < NOTE_LIFE))
    }

    /// Whether a quarter of the limit is free. It trims first, as the limit may have been lowered.
    pub(crate) fn has_room(&self) -> bool {
        let size = self.shards().trim(self.limit);
        size.is_ok_and(|size| size <= self.limit / 4 * 3)
    }

    pub(crate) fn usage(&self) -> Usage {
        let files = self.shards().all_files();
        let count = |kind: EntryKind| {
            let extensions = files.iter().filter_map(|file| file.path.extension());
            extensions.filter(|it| *it == kind.extension()).count()
        };
        Usage {
            headers: count(EntryKind::Headers),
            results: count(EntryKind::Results),
            bytes: shards::size_of_all(&files),
        }
    }

    /// The directory is moved away first, since builds may be writing to it.
    pub(crate) fn clear(&self) -> io::Result<()> {
        if !self.dir.exists() {
            return Ok(());
        }
        let trash = tempfile::tempdir_in(self.dir.with_file_name(""))?;
        fs::rename(&self.dir, trash.path().join("store"))?;
        trash.close()
    }

    fn shards(&self) -> Shards<'_> {
        Shards(&self.dir)
    }

    fn file(&self, key: &str, extension: &str) -> PathBuf {
        self.shards().file(key, extension)
    }

    fn empty_file(&self, key: &str, extension: &str) -> io::Result<File> {
        File::create(self.shards().reserve(key, extension, 0)?)
    }

    fn put_record(&self, key: &str, record: &impl Serialize) -> io::Result<()> {
        let text = serde_json::to_vec(record)?;
        let file = self.shards().reserve(key, RECORD, text.len() as u64)?;
        atomic::replace(&file, |file| file.write_all(&text))?;
        self.shards().trim(self.limit).map(drop)
    }
}

/// A fast hash, since it only has to detect damage, and runs over the whole content on every hit.
pub(crate) fn checksum(file: &std::path::Path) -> io::Result<String> {
    let mut file = File::open(file)?;
    let mut hasher = Xxh3::new();
    let mut buffer = vec![0; 256 << 10];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(format!("{:032x}", hasher.digest128())),
            length => hasher.update(&buffer[..length]),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    #[test]
    fn it_can_be_cleared_while_a_build_writes_to_it() {
        let parent = tempfile::tempdir().unwrap();
        let store = Store::within(&Path::from_native(parent.path()), u64::MAX);
        let is_done = AtomicBool::new(false);
        let outcomes = std::thread::scope(|scope| {
            scope.spawn(|| {
                for number in (0_u64..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                    let _ = store.put_note(&format!("{:02x}{number}", number % 4));
                }
            });
            let clear = |_| {
                std::thread::sleep(Duration::from_millis(5));
                store.clear().map_err(|error| error.to_string())
            };
            let outcomes = Vec::from_iter((0..20).map(clear));
            is_done.store(true, Ordering::Relaxed);
            outcomes
        });
        assert_eq!(outcomes, vec![Ok(()); 20]);
        store.put_note("00").unwrap();
        assert!(store.is_private());
    }
}
