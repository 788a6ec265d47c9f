//! Restores a macro that HIP's headers need before release 7, and that clang 22 no longer defines.

use bstr::{BString, ByteSlice};

use super::context::Context;
use crate::backend::amd::device_code::switches::Switches;
use crate::backend::amd::device_code::uncertain::UncertainOption;
use crate::backend::amd::gpu::flags;
use crate::backend::amd::invocation::Invocation;
use crate::base::Result;
use crate::clang::opt;
use crate::clang::table::{forwarded, quietly};
use crate::cmdline::{Arg, Edit, Place, Query};
use crate::gpu::target::Target;

const MACRO: &str = "__AMDGCN_WAVEFRONT_SIZE";

/// What older clangs gave the host pass, whatever the targets.
const HOST_SIZE: u32 = 64;

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    if !needs_macro(context) {
        return Ok(Vec::new());
    }
    let call = context.call;
    let mut targets = Vec::new();
    if let Some(selection) = context.targets.filter(|_| call.builds_device()) {
        targets.clone_from(&selection.targets);
    }
    if let Some(uncertain) = UncertainOption::of(call).filter(|_| call.builds_device()) {
        return Ok(vec![define_in_doubt(call, targets, &uncertain)]);
    }

    let knows_all_targets = !call.builds_device() || !targets.is_empty();
    if knows_all_targets
        && targets
            .iter()
            .all(|it| size_of(call, it) == Some(HOST_SIZE))
    {
        return Ok(vec![repair(vec![definition(HOST_SIZE)])]);
    }
    Ok(scoped_definitions(call, &targets)
        .into_iter()
        .map(repair)
        .collect())
}

/// Defines the macro for every target that may be built. If an uncertain option sets the wavefront
/// size, the targets that it could affect get no definition.
fn define_in_doubt(
    call: &Invocation,
    mut targets: Vec<Target>,
    uncertain: &UncertainOption,
) -> Edit {
    for option in uncertain.options.all(opt::offload_arch_EQ) {
        targets.extend(flags::ids(option.value()).iter().map(|id| Target::new(id)));
    }
    targets.sort();
    targets.dedup();
    if uncertain
        .options
        .has_any(&[opt::mwavefrontsize64, opt::mno_wavefrontsize64])
    {
        targets.retain(|target| !target.supports_wave32());
    }
    repair(quietly(scoped_definitions(call, &targets).concat()))
}

/// A target that we do not know gets no value, and so an error instead of a guess.
fn scoped_definitions(call: &Invocation, targets: &[Target]) -> Vec<Vec<String>> {
    let mut definitions = Vec::new();
    if call.builds_host() {
        definitions.push(vec!["-Xarch_host".to_owned(), definition(HOST_SIZE)]);
    }
    for target in targets {
        if let Some(size) = size_of(call, target) {
            definitions.push(vec![target.scope(), definition(size)]);
        }
    }
    definitions
}

fn size_of(call: &Invocation, target: &Target) -> Option<u32> {
    Switches::read(call.seen(), target).wavefront_size()
}

pub(super) fn needs_macro(context: &Context) -> bool {
    let version = context.install.installed_version();
    context.call.compiles_hip()
        && !context.clang.capabilities.defines_wavefront_size
        && version.is_some_and(|version| version.major < 7)
        && !context.call.seen().iter().any(defines_macro)
}

fn defines_macro(arg: &Arg) -> bool {
    let inner = forwarded(arg);
    let option = inner.as_ref().unwrap_or(arg);
    option.is(opt::D) && option.value().split_str("=").next() == Some(MACRO.as_bytes())
}

fn definition(size: u32) -> String {
    format!("-D{MACRO}={size}")
}

fn repair(words: Vec<impl Into<BString>>) -> Edit {
    let why = "these HIP headers need a macro that clang 22 dropped";
    Place::Front.repair(words, why)
}
