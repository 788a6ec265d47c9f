//! CUDA's libraries in a link.
//!
//! The shared runtime is the default. With a static runtime in each library, a launch of another
//! library's kernel does nothing and reports no error.

use bstr::{BStr, ByteSlice};

use super::context::Context;
use crate::backend::nvidia::escape::list_option;
use crate::backend::nvidia::invocation::Invocation;
use crate::backend::nvidia::options::value_of;
use crate::base::{Os, Path, Result};
use crate::clang::opt;
use crate::clang::summary::{LINKER_INPUTS, wants_rpath};
use crate::cmdline::{Arg, Edit, Place, Query};

const STATIC_RUNTIME: &str = "cudart_static";

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let mut edits = Vec::new();
    if !call.links_host() || call.args.has(opt::r) || is_wholly_static(call) {
        return Ok(edits);
    }
    let is_declined = call.args.has_any(&[opt::no_hip_rt, opt::nostdlib]);
    if !is_declined && !call.has_own(&["cudart"]) && !names_static_runtime(call) {
        let why = "one runtime for a program and its libraries";
        edits.push(Place::Back.put(["-cudart=shared"], why));
    }
    if !is_declined {
        edits.extend(if_used(context));
    }
    if let Some(dir) = rpath(context) {
        let option = list_option(context.os(), "-Xlinker=", &["-rpath".into(), dir.to_word()])?;
        edits.push(Place::Back.put([option], "lets the program find CUDA's libraries"));
    }
    Ok(edits)
}

/// CUDA's library for one of AMD's, or else the name itself.
pub(super) fn counterpart<'a>(call: &Invocation, library: &'a BStr) -> &'a BStr {
    let is_static = || {
        let is_chosen = call
            .last_own(&["cudart"])
            .is_some_and(|it| value_of(it) == "static");
        is_chosen || is_wholly_static(call) || names_static_runtime(call)
    };
    match library.as_bytes() {
        b"amdhip64" if is_static() => STATIC_RUNTIME.into(),
        b"amdhip64" => "cudart".into(),
        b"hiprtc" => "nvrtc".into(),
        _ => library,
    }
}

fn is_wholly_static(call: &Invocation) -> bool {
    call.args.has_any(&[opt::r#static, opt::static_pie])
}

fn names_static_runtime(call: &Invocation) -> bool {
    let is_linked = |arg: &&Arg| arg.is_input() || arg.is_any(LINKER_INPUTS);
    let mut words = call.args.iter().filter(is_linked).flat_map(Arg::texts);
    words.any(|it| it.contains_str(STATIC_RUNTIME))
}

/// Links CUDA's driver library and NVRTC as needed, for HIP's module functions and hiprtc. A
/// command written for AMD names neither, since AMD's runtime has both.
fn if_used(Context { machine, cuda, .. }: &Context) -> Option<Edit> {
    let names = ["cuda", "nvrtc"]
        .into_iter()
        .filter(|it| cuda.has_library(*machine, it));
    let mut words: Vec<String> = names.map(|it| format!("-l{it}")).collect();
    if words.is_empty() {
        return None;
    }
    if machine.os() == Os::Linux {
        words = vec![format!(
            "-Xlinker=--push-state,--as-needed,{},--pop-state",
            words.join(",")
        )];
    }
    Some(Place::Back.put(words, "CUDA's other libraries, if the program uses them"))
}

/// The real directory, so that a program outlives an overlay, and a change of `/usr/local/cuda`.
fn rpath(context: &Context) -> Option<Path> {
    let (machine, call, cuda) = (context.machine, context.call, context.cuda);
    if context.os().is_windows() || wants_rpath(&call.args) == Some(false) {
        return None;
    }
    let dir = machine.resolved_or_same(&cuda.library_dir(machine)?);
    (!cuda.root.path.is_system_prefix()).then_some(dir)
}
