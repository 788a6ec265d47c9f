//! Runs a plan that needs the compiler more than once.

use bstr::{BString, ByteSlice};

use crate::backend::interface::SCRATCH;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::path::Path;
use crate::plan::Plan;
use crate::process::launch::run_keeping;
use crate::process::program::Program;
use crate::process::scratch;

/// Returns the exit code of the first run that fails, or else 0.
pub fn run(compiler: &Program, plan: &Plan) -> Result<i32> {
    let cannot_write = |error| Diagnostic::cannot("write in", scratch::parent().display(), error);
    let mut folder = scratch::folder().map_err(cannot_write)?;
    let path = Path::from_native(folder.path());
    let with_folder = |word: &BString| BString::from(word.replace(SCRATCH, path.text()));

    let main_run = plan.arguments.expanded();
    for arguments in plan.earlier_runs.iter().chain([&main_run]) {
        let arguments: Vec<BString> = arguments.iter().map(with_folder).collect();
        let code;
        (code, folder) = run_keeping(compiler, &arguments, folder)?;
        if code != 0 {
            return Ok(code);
        }
    }
    Ok(0)
}
