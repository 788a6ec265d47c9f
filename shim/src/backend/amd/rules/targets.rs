//! Gives clang one `--offload-arch` per target, and none when it would go unused.

use bstr::ByteSlice;

use super::{Context, Edit, Place};
use crate::backend::amd::gpu::selection;
use crate::backend::amd::gpu::selection::{FLAG, NATIVE};
use crate::backend::amd::gpu::target::Target;
use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::origin::Origin;
use crate::clang::language::Language;
use crate::cmdline::arg::Arg;
use crate::cmdline::query::Query;

/// Whether clang offloads in a way that is not HIP's, but takes the same options.
pub fn offloads_otherwise(call: &Invocation) -> bool {
    call.any(|language| language == Language::Cuda)
        || call
            .args
            .has_any(&["-fopenmp", "-fopenmp=", "-fsycl", "--hipstdpar"])
        || call
            .args
            .value("--target=")
            .is_some_and(|triple| triple.starts_with_str("amdgcn"))
}

fn flags(targets: &[Target]) -> impl Iterator<Item = String> {
    targets.iter().map(|target| format!("{FLAG}{target}"))
}

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let is_used = call.compiles_hip() || call.links_device_code() || offloads_otherwise(call);
    let mut edits = Vec::new();
    for (index, arg) in context.args().filter(|(_, arg)| arg.name() == FLAG) {
        if is_used {
            edits.extend(respell(context, index, arg));
        } else if call.is_hipcc() {
            edits.push(Edit::remove(
                index,
                "no device code is built, and clang would warn that it is unused",
            ));
        }
    }
    if let Some(selection) = context.targets {
        let name_them =
            |place: Place| place.put(flags(&selection.targets), selection.origin.to_string());
        if selection.is_clang_default() {
            // Our choices for that target must not meet a build of clang with another default.
            let has_choices =
                context.device_code.lists().is_some() || super::wavefront::needs_macro(context);
            edits.extend(has_choices.then(|| name_them(Place::Back)));
        } else if !matches!(selection.origin, Origin::Flag(..)) && !selection.targets.is_empty() {
            edits.push(name_them(Place::Front));
        }
    }
    Ok(edits)
}

fn respell(context: &Context, index: usize, arg: &Arg) -> Option<Edit> {
    let native = context
        .targets
        .map_or(&[][..], |selection| &selection.native);
    let ids = selection::ids(arg.value());
    let resolves_native = !native.is_empty() && ids.iter().any(|id| id == NATIVE);
    let is_plain = matches!(&ids[..], [id] if id == arg.value())
        && !arg.text().starts_with_str("--amdgpu-target");
    if !resolves_native && (is_plain || !context.call.is_hipcc()) {
        return None;
    }
    let words = ids
        .iter()
        .flat_map(|id| match id == NATIVE && resolves_native {
            true => flags(native).collect(),
            false => vec![format!("{FLAG}{id}")],
        });
    Some(Place::Instead(index).put(words, "one --offload-arch for each target"))
}

pub fn warnings(context: &Context) -> Vec<Diagnostic> {
    let targets = context
        .targets
        .filter(|_| context.call.is_hipcc())
        .into_iter()
        .flat_map(|selection| &selection.targets);
    let warn =
        |feature: &String| Diagnostic::new(format!("the target feature '{feature}' is unknown"));
    targets
        .flat_map(Target::unknown_features)
        .map(warn)
        .collect()
}
