//! A build system's precompiled header is made as C++ for the host, and no pass of a HIP compile can
//! read it. So the header's text is used, and nothing of it is precompiled.

use super::context::Context;
use crate::backend::amd::invocation::Invocation;
use crate::base::{Result, text};
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::{Arg, Edit, Place, Query};

const WHY_TEXT: &str =
    "a header that was precompiled for C++ cannot serve HIP, so its text is read";

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let edits = if call.compiles_hip() {
        use_text(context)
    } else if precompiles_for_hip(context) {
        leave_empty(call)
    } else {
        Vec::new()
    };
    Ok(edits.into_iter().map(Edit::repair).collect())
}

fn use_text(context: &Context) -> Vec<Edit> {
    let call = context.call;
    // CMake also passes `-include` for the header itself, so removing `-include-pch` is enough.
    if let (Some(precompiled), Some(_)) =
        (cc1_pair(call, "-include-pch"), cc1_pair(call, "-include"))
    {
        return precompiled
            .map(|index| Edit::remove(index, WHY_TEXT))
            .into();
    }
    if !context.has_several_passes() {
        return Vec::new();
    }
    let mut edits = Vec::new();
    for (index, arg) in call.indexed().filter(|(_, arg)| arg.is(opt::include_pch)) {
        let file = arg.value();
        let stem = file.strip_suffix(b".pch").or(file.strip_suffix(b".gch"));
        if let Some(header) = stem.filter(|it| context.machine.is_file(&context.machine.path(it))) {
            edits.push(as_text(index, header));
        }
    }
    // The driver looks for a precompiled file beside the first -include. Every -include is
    // rewritten, so that they keep their order.
    let includes = || call.indexed().filter(|(_, arg)| arg.is(opt::include));
    let has_twin = |header: &[u8], extension: &str| {
        let machine = context.machine;
        machine.exists(&machine.path(text::joined(header, extension)))
    };
    if includes().any(|(_, it)| has_twin(it.value(), ".pch") || has_twin(it.value(), ".gch")) {
        edits.extend(includes().map(|(index, arg)| as_text(index, arg.value())));
    }
    edits
}

/// Given to the driver, `-include` would find the precompiled file.
fn as_text(index: usize, header: &[u8]) -> Edit {
    let words = [b"-Xclang".as_slice(), b"-include", b"-Xclang", header];
    Place::Instead(index).put(words, WHY_TEXT)
}

/// Whether this is CMake's command for the header of sources that will be compiled as HIP.
fn precompiles_for_hip(context: &Context) -> bool {
    let call = context.call;
    if !call.any(|language| language == Language::Header) {
        return false;
    }
    let has_language = |name: &str| call.args.all(opt::x).any(|arg| arg.value() == name);
    let takes_cxx_for_hip = call.is_hipcc() && context.machine.settings().compiles_cxx_as_hip;
    call.args
        .all(opt::Xclang)
        .any(|arg| arg.value() == "-emit-pch")
        && has_language("c++-header")
        && (takes_cxx_for_hip || has_language("hip"))
}

/// Makes the precompiled header empty. Every source also includes the header's text, so C++ sources
/// still compile.
fn leave_empty(call: &Invocation) -> Vec<Edit> {
    let why = "the header may hold device code, and its HIP sources will read its text";
    let indices = cc1_pair(call, "-include").into_iter().flatten();
    indices.map(|index| Edit::remove(index, why)).collect()
}

/// The indices of `-Xclang OPTION` and of the `-Xclang VALUE` after it.
fn cc1_pair(call: &Invocation, option: &str) -> Option<[usize; 2]> {
    let is_pair =
        |pair: &[Arg]| pair.iter().all(|arg| arg.is(opt::Xclang)) && pair[0].value() == option;
    let start = call.args.windows(2).position(is_pair)?;
    Some([start, start + 1])
}
