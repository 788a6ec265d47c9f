//! Digests of everything that a result depends on.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::base::Path;

/// File times come from a clock that can lag by a tick.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// Collects texts and the states of files.
#[derive(Default)]
pub(crate) struct Key {
    hasher: blake3::Hasher,
    last_change: Duration,
}

impl Key {
    pub(crate) fn add(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        // The length keeps "ab", "c" apart from "a", "bc".
        self.hasher.update(&text.len().to_le_bytes());
        self.hasher.update(text);
    }

    /// The change time cannot be set back, so it catches edits that keep the size and the date.
    pub(crate) fn add_file(&mut self, file: &Path) {
        self.add(file.text());
        let Ok(metadata) = fs::metadata(file.to_native()) else {
            return self.add("missing");
        };
        let changed = change_time(&metadata);
        self.add(metadata.ino().to_le_bytes());
        self.add(metadata.len().to_le_bytes());
        self.add(metadata.mtime().to_le_bytes());
        self.add(metadata.mtime_nsec().to_le_bytes());
        self.add(changed.as_nanos().to_le_bytes());
        self.last_change = self.last_change.max(changed);
    }

    pub(crate) fn digest(&self) -> String {
        self.hasher.finalize().to_hex().to_string()
    }

    /// Whether every file was last changed before a moment.
    pub(crate) fn predates(&self, moment: SystemTime) -> bool {
        is_before(self.last_change, moment)
    }
}

/// Whether every symbolic link on the way to these files was made before `moment`. A link that was
/// changed later may lead to an old file that is not the one that was read.
pub(crate) fn links_predate(files: impl Iterator<Item = Path>, moment: SystemTime) -> bool {
    let mut unchecked: Vec<PathBuf> = files.map(|file| file.to_native()).collect();
    let mut seen = HashSet::new();
    while let Some(path) = unchecked.pop() {
        for step in path
            .ancestors()
            .take_while(|step| seen.insert(step.to_path_buf()))
        {
            let Ok(target) = fs::read_link(step) else {
                continue;
            };
            if !fs::symlink_metadata(step).is_ok_and(|link| is_before(change_time(&link), moment)) {
                return false;
            }
            unchecked.extend(step.parent().map(|dir| dir.join(target)));
        }
    }
    true
}

pub(crate) fn last_change(file: &Path) -> Option<Duration> {
    Some(change_time(&fs::metadata(file.to_native()).ok()?))
}

/// The device and the inode.
pub(crate) fn identity(path: &Path) -> Option<(u64, u64)> {
    let metadata = fs::metadata(path.to_native()).ok()?;
    Some((metadata.dev(), metadata.ino()))
}

fn change_time(metadata: &Metadata) -> Duration {
    Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32)
}

fn is_before(change: Duration, moment: SystemTime) -> bool {
    UNIX_EPOCH + change + CLOCK_TICK < moment
}
