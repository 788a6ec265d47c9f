//! Looks into a command's outputs, for a warning that depends on their kernels.

use bstr::ByteSlice;

use crate::base::{Diagnostic, Path};
use crate::fatbin::code::{Code, Depth};
use crate::fatbin::contents::Bundle;
use crate::fatbin::error::Result;
use crate::fatbin::file::Input;
use crate::fatbin::scan::scan;
use crate::plan::{KernelWarning, Plan};

/// The prefix in the name of each kernel's host stub.
const STUB: &str = "__device_stub__";

/// For a command that has succeeded.
pub(crate) fn if_due(plan: &Plan) -> Option<&Diagnostic> {
    let KernelWarning {
        outputs,
        target,
        warning,
    } = plan.steps.kernel_warning.as_ref()?;
    let has_any = |output| has_kernel(output, target).unwrap_or(false);
    outputs.iter().any(has_any).then_some(warning)
}

fn has_kernel(output: &Path, target: &str) -> Result<bool> {
    let Some(input) = Input::open(output)? else {
        return Ok(false);
    };
    let file = input.region();
    let mut counts = Vec::new();
    let mut take = |bundle: Bundle<Code>| {
        let images = bundle.images.iter().filter(|it| it.target == target);
        counts.extend(images.map(|image| image.detail.kernel_count));
    };
    scan(file, Some(output), Depth::CountKernels, &mut take)?;
    if counts.iter().any(|count| *count > Some(0)) {
        return Ok(true);
    }
    // Relocatable code does not list its kernels.
    Ok(counts.contains(&None) && file.read("the object", 0, file.size())?.contains_str(STUB))
}
