//! Makes the temporary files that a plan's words stand for.
#![allow(clippy::disallowed_methods)]

use std::{fs, io};

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

use crate::base::{Diagnostic, Path, Result};
use crate::plan::{Content, Plan, SCRATCH, ScratchFile};
use crate::process::launch::{Deferral, defer_signals};
use crate::process::rereadable::Duplicate;
use crate::process::scratch;

/// The files, which last as long as this value.
pub(super) struct Inputs {
    copies: Vec<Duplicate>,
    directory: Option<TempDir>,
    /// Last, so that it is dropped last.
    _deferral: Option<Deferral>,
}

impl Inputs {
    pub(super) fn make(plan: &Plan) -> Result<Self> {
        let steps = &plan.steps;
        let copies = plan
            .workload
            .streams
            .iter()
            .map(Duplicate::of)
            .collect::<Result<_>>()?;
        let needs_dir = !steps.scratch_files.is_empty()
            || !steps.earlier_runs.is_empty()
            || steps.compile_audit.is_some();
        // Signals are also deferred for a dependency file, so that it is never left without the device
        // headers.
        let deferral = (needs_dir || steps.dependencies.is_some())
            .then(defer_signals)
            .transpose()?;
        let directory = needs_dir
            .then(|| write_all(&steps.scratch_files))
            .transpose();
        Ok(Self {
            copies,
            directory: directory.map_err(cannot_write)?,
            _deferral: deferral,
        })
    }

    pub(super) fn dir(&self) -> Option<Path> {
        self.directory.as_ref().map(Path::from_native)
    }

    /// Puts the files' names into the arguments of a run.
    pub(super) fn name_in(&self, mut arguments: Vec<BString>) -> Vec<BString> {
        for copy in &self.copies {
            copy.name_in(&mut arguments);
        }
        with_scratch(arguments, self.dir().as_ref())
    }
}

pub(super) fn with_scratch(mut arguments: Vec<BString>, scratch: Option<&Path>) -> Vec<BString> {
    if let Some(path) = scratch {
        for word in &mut arguments {
            *word = word.replace(SCRATCH, path.text()).into();
        }
    }
    arguments
}

pub(super) fn cannot_write(error: io::Error) -> Diagnostic {
    Diagnostic::cannot("write in", scratch::parent().display(), error)
}

fn write_all(files: &[ScratchFile]) -> io::Result<TempDir> {
    let directory = scratch::dir()?;
    for file in files {
        let path = directory.path().join(&file.name);
        match &file.content {
            Content::Text(text) => fs::write(path, text)?,
            #[cfg(unix)]
            Content::SameAs(original) => std::os::unix::fs::symlink(original.to_native(), path)?,
            #[cfg(windows)]
            Content::SameAs(original) => drop(fs::copy(original.to_native(), path)?),
        }
    }
    Ok(directory)
}
