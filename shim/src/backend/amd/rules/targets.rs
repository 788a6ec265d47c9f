//! Gives clang one `--offload-arch` per target, and none when it would go unused.

use super::context::Context;
use super::wavefront;
use crate::backend::amd::device_code::uncertain::UncertainOption;
use crate::backend::amd::gpu::flags::{self, NATIVE};
use crate::backend::amd::gpu::selection::Selection;
use crate::backend::hipcc_options;
use crate::base::{Diagnostic, Result};
use crate::gpu::target::Target;

use crate::clang::opt;
use crate::cmdline::{Arg, Edit, Place, Query};

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let is_used = call.compiles_hip() || call.links_device_code() || call.offloads_otherwise();
    let mut edits = Vec::new();
    for (index, arg) in call.indexed().filter(|(_, it)| it.is(opt::offload_arch_EQ)) {
        if is_used {
            edits.extend(respell(context, index, arg));
        } else if call.is_hipcc() {
            let why = if call.summary.has_openmp {
                "no HIP code is built, and OpenMP is only offloaded with -fopenmp-targets"
            } else {
                "no device code is built, and clang would warn that it is unused"
            };
            edits.push(Edit::remove(index, why));
        }
    }
    if let Some(selection) = context.targets {
        edits.extend(name_implicit_targets(context, selection));
    }
    Ok(edits)
}

/// Passes on the targets that no flag names.
fn name_implicit_targets(context: &Context, selection: &Selection) -> Option<Edit> {
    let why = selection.origin.to_string();
    if selection.is_clang_default() {
        // Libraries or a macro chosen for the default target would be wrong if this clang has
        // another default, so name the target. But do not if an uncertain option may name targets:
        // this one would be added to them.
        let has_choices = context.device_code.is_explicit() || wavefront::needs_macro(context);
        let is_named = has_choices && UncertainOption::of(context.call).is_none();
        return is_named.then(|| Place::Back.put(selection.targets.iter().map(Target::flag), why));
    }
    let flags = selection.implicit.iter().map(Target::flag);
    (!selection.implicit.is_empty()).then(|| Place::Front.put(flags, why))
}

/// Splits a list, and puts this machine's GPUs in the place of `native`.
fn respell(context: &Context, index: usize, arg: &Arg) -> Option<Edit> {
    let native = context.targets.map_or(&[][..], |it| &it.native);
    let ids = flags::ids(arg.value());
    let resolves = |id: &String| id == NATIVE && !native.is_empty();
    let is_one_id = matches!(ids.as_slice(), [id] if id == arg.value());
    let is_clangs_spelling = is_one_id && !arg.is_spelled(hipcc_options::AMDGPU_TARGET);
    let is_clangs_list = !ids.is_empty() && ids.join(",") == arg.value();
    let can_stay = is_clangs_spelling || (is_clangs_list && !context.call.is_hipcc());
    if can_stay && !ids.iter().any(resolves) {
        return None;
    }

    let mut words = Vec::new();
    for id in &ids {
        if resolves(id) {
            words.extend(native.iter().map(Target::flag));
        } else {
            words.push(format!("--offload-arch={id}"));
        }
    }
    Some(Place::Instead(index).put(words, "one --offload-arch for each target"))
}

pub(super) fn unknown_features(context: &Context) -> Vec<Diagnostic> {
    let Some(selection) = context.targets.filter(|_| context.call.is_hipcc()) else {
        return Vec::new();
    };
    let features = selection.targets.iter().flat_map(Target::unknown_features);
    let warn = |feature| Diagnostic::new(format!("the target feature '{feature}' is unknown"));
    features.map(warn).collect()
}

/// Says so when a build is for clang's default although the user or the machine may want another.
pub(crate) fn unwanted_default(context: &Context) -> Option<Diagnostic> {
    let selection = context.targets?;
    let targets = selection.names().join(", ");
    let outcome = format!("building for {targets} ({})", selection.origin);
    let call = context.call;
    if let Some(failure) = &context.facts.default_targets.failure {
        return Some(failure.clone().note(format!("building for {targets}")));
    }
    if flags::last_naming(&call.args).is_some() {
        return None;
    }
    let empty = call.args.last_of(&[opt::offload_arch_EQ])?;
    let message = format!("'{}' names no GPU target", empty.text());
    Some(Diagnostic::new(message).note(outcome))
}
