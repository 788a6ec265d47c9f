//! Restores a macro that HIP's headers need before release 7, and that clang 22 no longer defines.

use bstr::ByteSlice;

use super::device_code::TargetOptions;
use super::{Context, Edit, Place};
use crate::base::diagnostic::Result;
use crate::cmdline::arg::Arg;
use crate::cmdline::parse;

const MACRO: &str = "__AMDGCN_WAVEFRONT_SIZE";

pub fn needs_macro(context: &Context) -> bool {
    let defines = |arg: &Arg| {
        arg.name() == "-D" && arg.value().split_str("=").next() == Some(MACRO.as_bytes())
    };
    context.call.compiles_hip()
        && !context.clang.capabilities.defines_wavefront_size
        && context
            .install
            .installed_version()
            .is_some_and(|version| version.major < 7)
        && !context
            .args()
            .any(|(_, arg)| defines(arg) || parse::forwarded(arg).as_ref().is_some_and(defines))
}

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    if !needs_macro(context) {
        return Ok(Vec::new());
    }
    let call = context.call;
    let targets = context
        .targets
        .filter(|_| call.builds_device())
        .map_or(&[][..], |selection| &selection.targets);
    // A target that we do not know gets no value, and so an error instead of a guess.
    let sizes: Vec<Option<u32>> = targets
        .iter()
        .map(|it| TargetOptions::read(&call.args, it).wavefront_size())
        .collect();
    let all_are = |size: u32| sizes.iter().all(|own| *own == Some(size));
    let define = |scope: Option<String>, size: u32| {
        let why = "these HIP headers need a macro that clang 22 dropped";
        Place::Front
            .put(scope.into_iter().chain([format!("-D{MACRO}={size}")]), why)
            .repair()
    };
    if all_are(64) && !(call.builds_device() && targets.is_empty()) {
        return Ok(vec![define(None, 64)]);
    }
    // Older clangs gave the host pass 64 whatever the targets.
    let host = call
        .builds_host()
        .then(|| define(Some("-Xarch_host".to_owned()), 64));
    let devices = targets
        .iter()
        .zip(&sizes)
        .filter_map(|(target, size)| Some(define(Some(format!("-Xarch_{target}")), (*size)?)));
    Ok(host.into_iter().chain(devices).collect())
}
