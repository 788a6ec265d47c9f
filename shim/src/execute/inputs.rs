//! Makes the temporary files that a plan's words stand for.
#![allow(clippy::disallowed_methods)]

use std::{fs, io};

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

use crate::backend::plan::Plan;
use crate::backend::plan::{Content, Driver, SCRATCH, ScratchFile};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::path::Path;
use crate::process::launch::Runner;
use crate::process::rereadable::Duplicate;
use crate::process::scratch;

/// The files, which last as long as this value.
pub struct Inputs {
    copies: Vec<Duplicate>,
    directory: Option<TempDir>,
}

impl Inputs {
    pub fn make(plan: &Plan, runner: &mut Runner) -> Result<Self> {
        let copies = plan.workload.streams.iter().map(Duplicate::of);
        let mut inputs = Self {
            copies: copies.collect::<Result<_>>()?,
            directory: None,
        };
        let nvcc_lists = plan.workload.driver == Driver::Nvcc && plan.steps.cache_digest.is_some();
        if plan.steps.uses_scratch() || nvcc_lists {
            runner.watch()?;
            let cannot_write =
                |error| Diagnostic::cannot("write in", scratch::parent().display(), error);
            let directory = scratch::dir().map_err(cannot_write)?;
            for file in &plan.steps.scratch_files {
                write(&directory, file).map_err(cannot_write)?;
            }
            inputs.directory = Some(directory);
        }
        Ok(inputs)
    }

    pub fn dir(&self) -> Option<Path> {
        self.directory.as_ref().map(Path::from_native)
    }

    /// Puts the files' names into the arguments of a run.
    pub fn name_in(&self, mut arguments: Vec<BString>) -> Vec<BString> {
        for copy in &self.copies {
            copy.name_in(&mut arguments);
        }
        if let Some(path) = self.dir() {
            for word in &mut arguments {
                *word = word.replace(SCRATCH, path.text()).into();
            }
        }
        arguments
    }
}

fn write(directory: &TempDir, file: &ScratchFile) -> io::Result<()> {
    let path = directory.path().join(&file.name);
    match &file.content {
        Content::Text(text) => fs::write(path, text),
        #[cfg(unix)]
        Content::SameAs(original) => std::os::unix::fs::symlink(original.to_native(), path),
        #[cfg(windows)]
        Content::SameAs(original) => fs::copy(original.to_native(), path).map(drop),
    }
}
