//! The rules that turn the user's command into clang's. Each returns edits; none changes anything.

mod archives;
mod bitcode;
mod compression;
mod context;
mod cuid;
mod device_link;
pub(crate) mod headers;
mod host_only;
mod huge_link;
mod install_flags;
mod jobs;
mod language;
pub(crate) mod legacy;
mod libc_headers;
mod link;
mod lost_kernels;
mod lto;
mod math;
mod precompiled_header;
mod profiles;
mod rpath;
mod sanitizers;
mod saved_files;
pub(super) mod stand_ins;
mod steps;
pub(super) mod streams;
pub(super) mod targets;
#[cfg(test)]
mod tests;
mod wavefront;

use bstr::BString;

use super::install::mismatch;
use crate::base::{Diagnostic, Result};
use crate::clang::summary::Phase;
use crate::cmdline::Edit;
use crate::cmdline::edit::Change;
pub(crate) use context::Context;

type Rule = fn(&Context) -> Result<Vec<Edit>>;

/// Additions to one place appear in this order.
const RULES: &[(&str, Rule)] = &[
    ("defaults", language::defaults),
    ("language", language::select),
    ("hipcc options", legacy::translate),
    ("nvcc options", legacy::note_nvcc_options),
    ("targets", targets::edits),
    ("host-only flags", host_only::edits),
    ("sanitizers", sanitizers::edits),
    ("sanitizers", sanitizers::overrule_no_gpu_sanitize),
    ("profiles", profiles::keep_to_host),
    ("LTO", lto::edits),
    ("compression", compression::edits),
    ("saved files", saved_files::edits),
    ("precompiled header", precompiled_header::edits),
    ("streams", streams::edits),
    ("dependencies", steps::dependencies),
    ("compiler cache", steps::cache_digest),
    ("CUID", cuid::edits),
    ("wavefront size", wavefront::edits),
    ("math", math::edits),
    ("device libraries", bitcode::edits),
    ("install", install_flags::edits),
    ("wrapper headers", headers::wrappers),
    ("C library", libc_headers::edits),
    ("headers", headers::edits),
    ("device link", lost_kernels::refuse_device_only_link),
    ("device link", device_link::edits),
    ("archives", archives::edits),
    ("device link", stand_ins::edits),
    ("device link", lost_kernels::keep_registered),
    ("device link", lost_kernels::keep_in_one_note),
    ("huge link", huge_link::edits),
    ("link", link::edits),
    ("parallel jobs", jobs::edits),
];

pub(super) fn changes(context: &Context) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (name, rule) in RULES {
        let edits = rule(context)?;
        changes.extend(edits.into_iter().map(|edit| edit.by(name)));
    }
    Ok(changes)
}

/// The variables that clang gets with another value. The rules' edits give the reasons.
pub(super) fn variables(context: &Context) -> Vec<(&'static str, BString)> {
    let changed = [
        compression::variable(context),
        headers::variable(context),
        libc_headers::variable(context),
    ];
    changed.into_iter().flatten().collect()
}

pub(super) fn warnings(context: &Context) -> Result<Vec<Diagnostic>> {
    let (settings, call) = (context.machine.settings(), context.call);
    let warns_of_mismatch = settings.warns_of_mismatch.clone()?;
    // Build systems discard a query's answer when anything is on stderr.
    if call.phase() == Phase::Query || call.summary.silences_warnings {
        return Ok(Vec::new());
    }

    let mut warnings = Vec::from_iter(legacy::outdated_platform(settings));
    warnings.extend(legacy::deprecations(call));
    warnings.extend_from_slice(&call.from_nvcc.warnings);
    warnings.extend(targets::unknown_features(context));
    warnings.extend(targets::unwanted_default(context));
    warnings.extend(call.link_inputs.passed_over.clone());
    if warns_of_mismatch {
        warnings.extend(mixed_install(context).or_else(|| link::rival_runtime(context)));
    }
    Ok(warnings)
}

fn mixed_install(context: &Context) -> Option<Diagnostic> {
    let (machine, call, install) = (context.machine, context.call, context.install);
    if !call.compiles_hip() {
        return None;
    }
    let rival = headers::unbeatable_rival(machine, call, install);
    mismatch::check(machine, install, rival.as_ref())
}
