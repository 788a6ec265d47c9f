//! Gives clang one `--offload-arch` per target, and none when it would go unused.

use super::context::Context;
use super::wavefront;
use crate::backend::amd::gpu::selection::{self, NATIVE, Selection};
use crate::backend::amd::gpu::target::Target;
use crate::backend::amd::options;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::origin::Origin;
use crate::clang::opt;
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::{Edit, Place};

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let is_used = call.compiles_hip() || call.links_device_code() || call.offloads_otherwise();
    let mut edits = Vec::new();
    for (index, arg) in call.indexed().filter(|(_, it)| it.is(opt::offload_arch_EQ)) {
        if is_used {
            edits.extend(respell(context, index, arg));
        } else if call.is_hipcc() {
            let why = "no device code is built, and clang would warn that it is unused";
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
    let flags = selection.targets.iter().map(Target::flag);
    let why = selection.origin.to_string();
    if selection.is_clang_default() {
        // Our choices for that target must not meet a build of clang with another default.
        let has_choices = context.device_code.is_explicit() || wavefront::needs_macro(context);
        return has_choices.then(|| Place::Back.put(flags, why));
    }
    let is_implicit = !matches!(selection.origin, Origin::Flag(..));
    (is_implicit && !selection.targets.is_empty()).then(|| Place::Front.put(flags, why))
}

/// Splits a list, and puts this machine's GPUs in the place of `native`.
fn respell(context: &Context, index: usize, arg: &Arg) -> Option<Edit> {
    let native = context.targets.map_or(&[][..], |it| &it.native);
    let ids = selection::ids(arg.value());
    let resolves = |id: &String| id == NATIVE && !native.is_empty();
    let is_one_id = matches!(ids.as_slice(), [id] if id == arg.value());
    let is_clangs_spelling = is_one_id && !arg.is_spelled(options::AMDGPU_TARGET);
    let can_stay = is_clangs_spelling || !context.call.is_hipcc();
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

pub fn unknown_features(context: &Context) -> Vec<Diagnostic> {
    let Some(selection) = context.targets.filter(|_| context.call.is_hipcc()) else {
        return Vec::new();
    };
    let features = selection.targets.iter().flat_map(Target::unknown_features);
    let warn = |feature| Diagnostic::new(format!("the target feature '{feature}' is unknown"));
    features.map(warn).collect()
}
