//! Counts of events. Each event appends one line, so that no build waits for a lock.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::base::text;

pub(super) const FILE_NAME: &str = "events";

/// Past this size, the lines of each event are added up into one.
const COMPACT_ABOVE: u64 = 256 << 10;

/// How often each event happened, by its name.
pub(super) type Counts = BTreeMap<String, u64>;

/// The file of events in a store's directory. A line is a name and a count.
pub(crate) struct Statistics {
    file: PathBuf,
}

impl Statistics {
    pub(super) fn in_dir(dir: &Path) -> Self {
        Self {
            file: dir.join(FILE_NAME),
        }
    }

    pub(crate) fn record(&self, event: &str, amount: u64) -> io::Result<()> {
        if !self
            .file
            .parent()
            .is_some_and(crate::base::private::is_private)
        {
            return Err(io::Error::other(
                "the cache's directory is missing or not private",
            ));
        }
        let size = self.append(&format!("{event} {amount}\n"))?;
        if size > COMPACT_ABOVE {
            self.compact()?;
        }
        Ok(())
    }

    pub(crate) fn reset(&self) -> io::Result<()> {
        match fs::remove_file(&self.file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }

    pub(crate) fn counts(&self) -> Counts {
        read_counts(&self.file)
    }

    /// One write, so that the lines of two processes cannot mix. Returns the file's new size.
    fn append(&self, lines: &str) -> io::Result<u64> {
        let mut file = File::options().append(true).create(true).open(&self.file)?;
        file.write_all(lines.as_bytes())?;
        Ok(file.metadata()?.len())
    }

    /// The process that renames the file adds up its lines. Other processes go on appending to a new file.
    fn compact(&self) -> io::Result<()> {
        let taken = self
            .file
            .with_extension(format!("{}.partial", std::process::id()));
        fs::rename(&self.file, &taken)?;
        let line = |(event, count)| format!("{event} {count}\n");
        let totals: String = read_counts(&taken).into_iter().map(line).collect();
        self.append(&totals)?;
        fs::remove_file(taken)
    }
}

/// A damaged line is passed over.
fn read_counts(file: &Path) -> Counts {
    let content = fs::read(file).unwrap_or_default();
    let mut counts = Counts::new();
    for (event, count) in content.lines().filter_map(read_line) {
        let total = counts.entry(event).or_default();
        *total = total.saturating_add(count);
    }
    counts
}

fn read_line(line: &[u8]) -> Option<(String, u64)> {
    let (event, count) = line.split_once_str(" ")?;
    Some((text::parse(event)?, text::parse(count)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_survive_damage_and_compaction() {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let dir = tempfile::Builder::new()
            .permissions(private)
            .tempdir()
            .unwrap();
        let statistics = Statistics::in_dir(dir.path());
        fs::write(
            &statistics.file,
            "hit 1\n".repeat(50_000) + "junk\nmiss x\n",
        )
        .unwrap();
        statistics.record("miss", 1).unwrap();

        let expected = [("hit".to_owned(), 50_000), ("miss".to_owned(), 1)];
        assert_eq!(statistics.counts(), Counts::from(expected));
        assert_eq!(fs::read(&statistics.file).unwrap(), b"hit 50000\nmiss 1\n");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }
}
