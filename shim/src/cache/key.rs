//! Digests of everything that a result depends on.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::base::path::Path;

/// File times come from a clock that can lag by a tick.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// Collects texts and the states of files.
#[derive(Default)]
pub struct Key {
    hasher: blake3::Hasher,
    last_change: Duration,
}

impl Key {
    pub fn add(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        // The length keeps "ab", "c" apart from "a", "bc".
        self.hasher.update(&text.len().to_le_bytes());
        self.hasher.update(text);
    }

    /// The change time cannot be set back, so it catches edits that keep the size and the date.
    pub fn add_file(&mut self, file: &Path) {
        self.add(file.text());
        let Ok(metadata) = fs::metadata(file.to_native()) else {
            return self.add("missing");
        };
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        self.add(metadata.ino().to_le_bytes());
        self.add(metadata.len().to_le_bytes());
        self.add(metadata.mtime().to_le_bytes());
        self.add(metadata.mtime_nsec().to_le_bytes());
        self.add(changed.as_nanos().to_le_bytes());
        self.last_change = self.last_change.max(changed);
    }

    pub fn digest(&self) -> String {
        self.hasher.finalize().to_hex().to_string()
    }

    /// Whether every file was last changed before a moment.
    pub fn predates(&self, moment: SystemTime) -> bool {
        UNIX_EPOCH + self.last_change + CLOCK_TICK < moment
    }
}
