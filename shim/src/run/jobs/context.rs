//! What the jobs of one command share.

use std::io::Write;
use std::{fs, io};

use bstr::BString;

use super::expansion::Expansions;
use super::journal::Journal;
use crate::base::{Path, atomic};
use crate::cache::key::Key;
use crate::cache::store::Store;
use crate::clang::graph::Graph;
use crate::farm::identity::Tools;
use crate::machine::Machine;
use crate::machine::settings::Farm;

/// The cache, and the other things that outlive a job.
pub(crate) struct JobContext<'a> {
    pub machine: &'a dyn Machine,
    /// `None` when its directory cannot be used.
    pub store: Option<&'a Store>,
    pub journal: &'a Journal,
    pub graph: &'a Graph,
    pub farm: Option<&'a Farm>,
    pub tools: Tools,
    pub expansions: Expansions,
    /// A digest of the running program. Another build may mean something else by the same key.
    pub build: &'a str,
    /// The version banner that clang prints under `-###`.
    pub banner: &'a [u8],
    /// The variables that each job gets on top of this process's environment.
    pub environment: &'a [(&'static str, BString)],
}

impl JobContext<'_> {
    /// The start of a key for something that a tool makes.
    pub(crate) fn key(&self, kind: &str, tool: &BString) -> io::Result<Key> {
        let mut key = Key::default();
        key.add(kind);
        key.add(self.build);
        key.add(self.banner);
        for file in self.tools.files_of(tool)? {
            key.add_file(&Path::from_native(file));
        }
        Ok(key)
    }
}

/// Writes a job's output as clang would: atomically, unless it is a device or another special file.
pub(crate) fn deliver(output: &std::path::Path, content: &[u8]) -> io::Result<()> {
    if fs::metadata(output).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(output, content);
    }
    atomic::replace(output, |file| file.write_all(content))
}
