//! Warns of kernels that are built for clang's default GPU, because nothing has chosen one.
//!
//! Only the output shows whether a source has kernels. Ordinary sources and the probes of build
//! systems are compiled for the default GPU too, and must get no warning.

use bstr::BString;

use super::dependencies::{hip_sources, with_extension};
use super::rules::{Context, targets};
use crate::base::Diagnostic;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::{Name, Query};
use crate::plan::KernelWarning;

const WRITE_NO_OBJECT: &[Name] = &[
    opt::_HASH_HASH_HASH,
    opt::fdriver_only,
    opt::fsyntax_only,
    opt::S,
];

pub(super) fn warning(context: &Context) -> Option<KernelWarning> {
    let call = context.call;
    let selection = context.targets.filter(|it| it.is_clang_default())?;
    let writes_code = call.builds_device()
        && call.phase() >= Phase::Compile
        && !call.seen().has_any(WRITE_NO_OBJECT)
        && !call.stdout_is_product();
    let is_said = targets::unwanted_default(context).is_some();
    if !writes_code || is_said || call.summary.silences_warnings {
        return None;
    }
    let target = selection.names().pop()?;
    let message = format!(
        "no GPU target is named and no GPU was found, so the kernels are for {target} alone"
    );
    let fix = "name your GPUs, as in --offload-arch=gfx90a, or set HCC_AMDGPU_TARGET";
    let outputs = output_names(context).into_iter();
    Some(KernelWarning {
        outputs: outputs.map(|it| context.machine.path(it)).collect(),
        target,
        warning: Diagnostic::new(message).fix(fix),
    })
}

/// The files that a compile or a link writes.
pub(super) fn output_names(context: &Context) -> Vec<BString> {
    let (machine, call) = (context.machine, context.call);
    let object = |source| with_extension(machine, &machine.path(source).name(), ".o");
    match call.seen().value(opt::o) {
        Some(output) => vec![output.into()],
        None if call.phase() != Phase::Link => hip_sources(call).map(object).collect(),
        None if machine.os().is_windows() => vec!["a.exe".into()],
        None => vec!["a.out".into()],
    }
}
