//! What the tasks of one command share.

use std::io::Write;
use std::path::PathBuf;
use std::{fs, io};

use bstr::BString;

use super::task::Channel;
use crate::base::atomic;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::cache::key::Key;
use crate::cache::store::Store;
use crate::clang::job::{FAT_BINARY_OPTIONS, Job};
use crate::fast::journal::Journal;

/// Options of a pass that name its own files or shape its messages, and change nothing else.
pub const PER_FILE: &[&str] = &[
    "-o",
    "-dumpdir",
    FAT_BINARY_OPTIONS[0],
    FAT_BINARY_OPTIONS[1],
];
pub const MESSAGE_STYLE: &[&str] = &["-fcolor-diagnostics", "-fmessage-length="];

/// The cache, and the other things that outlive a task.
pub struct JobContext<'a> {
    pub machine: &'a dyn Machine,
    /// `None` when its directory cannot be used.
    pub store: Option<&'a Store>,
    pub journal: &'a Journal,
    /// What clang says about itself.
    pub banner: &'a [u8],
    pub scratch: &'a std::path::Path,
    /// The variables that the plan gives to every job.
    pub environment: &'a [(&'static str, BString)],
}

/// A job of the compiler proper, and what it works with.
pub struct Pass<'a> {
    pub context: &'a JobContext<'a>,
    pub channel: &'a Channel,
    pub job: &'a Job,
    pub files: ScratchFiles,
}

/// One job's files in the scratch directory.
pub struct ScratchFiles(PathBuf);

impl JobContext<'_> {
    /// The start of a key for something that a job's program makes.
    pub fn key(&self, kind: &str, job: &Job) -> Key {
        let mut key = Key::default();
        key.add(kind);
        key.add(env!("CARGO_PKG_VERSION"));
        key.add(self.banner);
        key.add_file(&self.machine.path(&job.words[0]));
        key
    }

    pub fn files_of(&self, index: usize) -> ScratchFiles {
        ScratchFiles(self.scratch.join(format!("job-{index}")))
    }
}

impl ScratchFiles {
    pub fn path(&self, extension: &str) -> PathBuf {
        self.0.with_extension(extension)
    }

    pub fn word(&self, extension: &str) -> BString {
        word_of(&self.path(extension))
    }
}

pub fn word_of(path: &std::path::Path) -> BString {
    Path::from_native(path).to_word()
}

/// Writes a job's output as clang would: in one step, unless it is a device or the like.
pub fn deliver(output: &std::path::Path, content: &[u8]) -> io::Result<()> {
    if fs::metadata(output).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(output, content);
    }
    atomic::replace(output, |file| file.write_all(content))
}
