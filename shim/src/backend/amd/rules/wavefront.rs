//! Restores a macro that HIP's headers need before release 7, and that clang 22 no longer defines.

use bstr::ByteSlice;

use super::context::Context;
use crate::backend::amd::device_code::switches::Switches;
use crate::backend::amd::gpu::target::Target;
use crate::base::diagnostic::Result;
use crate::clang::opt;
use crate::clang::table::forwarded;
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::{Edit, Place};

const MACRO: &str = "__AMDGCN_WAVEFRONT_SIZE";

/// What older clangs gave the host pass, whatever the targets.
const HOST_SIZE: u32 = 64;

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    if !needs_macro(context) {
        return Ok(Vec::new());
    }
    let call = context.call;
    let targets: &[Target] = match context.targets {
        Some(selection) if call.builds_device() => &selection.targets,
        _ => &[],
    };
    let size_of = |target: &Target| Switches::read(&call.args, target).wavefront_size();

    let knows_all_targets = !call.builds_device() || !targets.is_empty();
    if knows_all_targets && targets.iter().all(|it| size_of(it) == Some(HOST_SIZE)) {
        return Ok(vec![define(None, HOST_SIZE)]);
    }
    let mut edits = Vec::new();
    if call.builds_host() {
        edits.push(define(Some("-Xarch_host".to_owned()), HOST_SIZE));
    }
    for target in targets {
        // A target that we do not know gets no value, and so an error instead of a guess.
        edits.extend(size_of(target).map(|size| define(Some(target.scope()), size)));
    }
    Ok(edits)
}

pub fn needs_macro(context: &Context) -> bool {
    let version = context.install.installed_version();
    context.call.compiles_hip()
        && !context.clang.capabilities.defines_wavefront_size
        && version.is_some_and(|version| version.major < 7)
        && !context.call.args.iter().any(defines_macro)
}

fn defines_macro(arg: &Arg) -> bool {
    let inner = forwarded(arg);
    let option = inner.as_ref().unwrap_or(arg);
    option.is(opt::D) && option.value().split_str("=").next() == Some(MACRO.as_bytes())
}

fn define(scope: Option<String>, size: u32) -> Edit {
    let mut words = Vec::from_iter(scope);
    words.push(format!("-D{MACRO}={size}"));
    let why = "these HIP headers need a macro that clang 22 dropped";
    Place::Front.put(words, why).repair()
}
