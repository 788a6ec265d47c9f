//! The folder of precompiled headers.
//!
//! An entry is `<key>.pch` and `<key>.json`, each put in place by a rename. The record holds the
//! header's checksum, so a half-replaced or damaged entry is only a miss.
#![allow(clippy::disallowed_methods)]

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use bstr::{BString, ByteSlice};
use serde_json::{Value, json};
use tempfile::TempPath;
use xxhash_rust::xxh3::Xxh3;

use super::freshness::{Ingredients, State};
use super::prefix::Prefix;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::{text, vars};

const DEFAULT_LIMIT: u64 = 2 << 30;
const COUNTERS: &str = "counters";
const PARTIAL: &str = "partial";
/// A partial file this old was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(600);

pub struct Cache {
    pub folder: PathBuf,
    pub limit: u64,
}

pub struct Header {
    pub file: PathBuf,
    /// The files that it was made from.
    pub sources: Vec<BString>,
}

pub enum Lookup {
    Hit(Header),
    /// It is ours to make.
    Miss(Claim),
    /// Another process is making it, it is known not to work, or the cache cannot be written.
    Bypass,
}

/// The right to make one entry.
pub struct Claim {
    key: String,
    pub output: TempPath,
    started: SystemTime,
    _lock: File,
}

#[derive(Default)]
pub struct Usage {
    pub headers: usize,
    pub bytes: u64,
    pub hits: u64,
    pub misses: u64,
}

/// The size limit in bytes, from a number with an optional K, M or G.
pub fn size_limit(machine: &dyn Machine) -> Result<u64> {
    let Some(value) = machine.variable(vars::HIPSHIM_CACHE_SIZE) else {
        return Ok(DEFAULT_LIMIT);
    };
    let (digits, shift) = match value.to_ascii_uppercase().as_slice() {
        [digits @ .., b'K'] => (text::parse::<u64>(digits), 10),
        [digits @ .., b'M'] => (text::parse(digits), 20),
        [digits @ .., b'G'] => (text::parse(digits), 30),
        digits => (text::parse(digits), 0),
    };
    let bytes = digits.and_then(|number| number.checked_mul(1 << shift));
    bytes.ok_or_else(|| {
        Diagnostic::new(format!(
            "HIPSHIM_CACHE_SIZE is '{value}'; it must be a size such as 500M or 2G"
        ))
    })
}

fn user_id() -> u32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::geteuid() }
}

impl Cache {
    /// The cache in a folder that the user named. It has a subfolder of its own, so that nothing
    /// else there is ever removed.
    pub fn within(parent: &Path, limit: u64) -> Self {
        Self {
            folder: parent.to_native().join(format!("headers-v1-{}", user_id())),
            limit,
        }
    }

    /// Makes the folder if need be. Headers are compiled into programs, so nobody else may have access.
    pub fn open(self) -> Option<Self> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)
            .ok()?;
        self.is_private().then_some(self)
    }

    pub fn is_private(&self) -> bool {
        fs::symlink_metadata(&self.folder)
            .is_ok_and(|it| it.is_dir() && it.uid() == user_id() && it.mode() & 0o077 == 0)
    }

    fn file(&self, key: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{key}.{extension}"))
    }

    pub fn look_up(&self, machine: &dyn Machine, banner: &[u8], prefix: &Prefix) -> Lookup {
        let mut key = State::default();
        key.add((
            env!("CARGO_PKG_VERSION"),
            banner,
            &prefix.command,
            prefix.text,
        ));
        key.add_file(&machine.path(&prefix.command[0]));
        let key = key.digest();
        let lookup = self
            .fresh_entry(machine, &key, prefix)
            .or_else(|| self.claim(key).ok().map(Lookup::Miss))
            .unwrap_or(Lookup::Bypass);
        let _ = self.count(matches!(lookup, Lookup::Hit(_)));
        lookup
    }

    fn fresh_entry(&self, machine: &dyn Machine, key: &str, prefix: &Prefix) -> Option<Lookup> {
        let record: Value = serde_json::from_slice(
            &machine.read_start(&Path::from_native(self.file(key, "json")), 16 << 20)?,
        )
        .ok()?;
        let list = |name: &str| -> Option<Vec<BString>> {
            record[name]
                .as_array()?
                .iter()
                .map(|it| it.as_str().map(BString::from))
                .collect()
        };
        let ingredients = Ingredients {
            files: list("files")?,
            names: list("names")?,
        };
        if record["state"] != ingredients.state(machine, &prefix.search_folders).digest() {
            return None;
        }
        if record["checksum"] == "unusable" {
            return Some(Lookup::Bypass);
        }
        let file = self.file(key, "pch");
        if !machine.is_file(&Path::from_native(&file))
            || record["checksum"] != checksum(&file).ok()?
        {
            return None;
        }
        for used in [&file, &self.file(key, "json")] {
            let _ = File::open(used).and_then(|used| used.set_modified(SystemTime::now()));
        }
        Some(Lookup::Hit(Header {
            file,
            sources: ingredients.files,
        }))
    }

    fn claim(&self, key: String) -> io::Result<Claim> {
        let lock = File::create(self.file(&key, "lock"))?;
        lock.try_lock()?;
        Ok(Claim {
            key,
            output: self.partial_file()?.into_temp_path(),
            started: SystemTime::now(),
            _lock: lock,
        })
    }

    fn partial_file(&self) -> io::Result<tempfile::NamedTempFile> {
        tempfile::Builder::new()
            .prefix("new-")
            .suffix(&format!(".{PARTIAL}"))
            .tempfile_in(&self.folder)
    }

    /// Stores what was precompiled. `rule` lists the files read; `was_silent` says that clang printed nothing.
    pub fn store(
        &self,
        machine: &dyn Machine,
        claim: Claim,
        prefix: &Prefix,
        rule: &[u8],
        was_silent: bool,
    ) -> Option<Header> {
        let ingredients = Ingredients::from_rule(machine, rule, &prefix.search_folders)?;
        let state = ingredients.state(machine, &prefix.search_folders);
        if !state.predates(claim.started) {
            return None;
        }
        // Warnings would not be repeated, and a relative path would come back as an absolute one.
        let is_usable = was_silent && ingredients.files.iter().all(|file| file.starts_with(b"/"));
        let file = self.file(&claim.key, "pch");
        let checksum = if is_usable {
            checksum(&claim.output).ok()?
        } else {
            "unusable".to_owned()
        };
        if is_usable {
            claim.output.persist(&file).ok()?;
        }
        let list = |items: &[BString]| -> Vec<String> {
            items
                .iter()
                .map(|item| item.to_str_lossy().into_owned())
                .collect()
        };
        let (files, names) = (list(&ingredients.files), list(&ingredients.names));
        let record =
            json!({"checksum": checksum, "state": state.digest(), "files": files, "names": names});
        let mut partial = self.partial_file().ok()?;
        partial.write_all(record.to_string().as_bytes()).ok()?;
        partial.persist(self.file(&claim.key, "json")).ok()?;
        is_usable.then_some(Header {
            file,
            sources: ingredients.files,
        })
    }

    fn count(&self, is_hit: bool) -> io::Result<()> {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.folder.join(COUNTERS))?;
        // A stopped process must not hold up a build for the sake of a statistic.
        for _ in 0..50 {
            if file.try_lock().is_ok() {
                let (hits, misses) = read_counters(&file);
                let line = format!(
                    "{:20} {:20}\n",
                    hits.saturating_add(is_hit.into()),
                    misses.saturating_add((!is_hit).into())
                );
                return file.write_all_at(line.as_bytes(), 0);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }

    /// Every file but the counters, least recently used first, with the space that it takes.
    fn files(&self) -> Vec<(SystemTime, u64, PathBuf)> {
        let entries = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name() != COUNTERS);
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((
                metadata.modified().ok()?,
                metadata.len().max(4096),
                entry.path(),
            ))
        };
        let mut files: Vec<_> = entries.filter_map(describe).collect();
        files.sort();
        files
    }

    pub fn trim(&self) {
        let files = self.files();
        let mut total: u64 = files.iter().map(|(_, size, _)| size).sum();
        for (used, size, file) in files {
            let is_abandoned = file.extension().is_some_and(|it| it == PARTIAL)
                && used.elapsed().is_ok_and(|age| age > ABANDONED);
            if (total > self.limit || is_abandoned) && fs::remove_file(file).is_ok() {
                total -= size;
            }
        }
    }

    pub fn usage(&self) -> Usage {
        let files = self.files();
        let (hits, misses) = File::open(self.folder.join(COUNTERS))
            .map(|file| read_counters(&file))
            .unwrap_or_default();
        let headers = files
            .iter()
            .filter(|(.., file)| file.extension().is_some_and(|it| it == "pch"))
            .count();
        Usage {
            headers,
            bytes: files.iter().map(|(_, size, _)| size).sum(),
            hits,
            misses,
        }
    }

    pub fn clear(&self) -> io::Result<()> {
        fs::remove_dir_all(&self.folder).or_else(|error| {
            if error.kind() == io::ErrorKind::NotFound {
                Ok(())
            } else {
                Err(error)
            }
        })
    }
}

fn read_counters(file: &File) -> (u64, u64) {
    let mut line = [0; 64];
    let length = file.read_at(&mut line, 0).unwrap_or(0);
    match text::numbers(&line[..length])[..] {
        [hits, misses, ..] => (hits, misses),
        _ => (0, 0),
    }
}

fn checksum(file: &std::path::Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(file)?, Xxh3::new(), vec![0; 256 << 10]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(format!("{:032x}", hasher.digest128())),
            length => hasher.update(&buffer[..length]),
        }
    }
}
