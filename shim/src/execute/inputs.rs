//! Makes the temporary files that a plan's words stand for.

use bstr::{BString, ByteSlice};
use tempfile::TempDir;

use crate::backend::interface::SCRATCH;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::path::Path;
use crate::plan::Plan;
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
        if !plan.steps.earlier_runs.is_empty() {
            runner.watch()?;
            let cannot_write =
                |error| Diagnostic::cannot("write in", scratch::parent().display(), error);
            inputs.directory = Some(scratch::folder().map_err(cannot_write)?);
        }
        Ok(inputs)
    }

    /// Puts the files' names into the arguments of a run.
    pub fn name_in(&self, mut arguments: Vec<BString>) -> Vec<BString> {
        for copy in &self.copies {
            copy.name_in(&mut arguments);
        }
        if let Some(directory) = &self.directory {
            let path = Path::from_native(directory.path());
            for word in &mut arguments {
                *word = word.replace(SCRATCH, path.text()).into();
            }
        }
        arguments
    }
}
