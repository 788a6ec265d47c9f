//! Keeps the C library's headers behind the C++ library's, which reach them with `#include_next`.
//!
//! Naming `/usr/include` as a system directory moves it to the front, and `<cmath>` then finds no
//! `math.h`. Spack does that for a HIP that the system provides.

use bstr::{BString, ByteSlice};

use super::context::Context;
use crate::backend::amd::invocation::Invocation;
use crate::base::Result;
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::{Edit, Place, Query};
use crate::machine::Machine;
use crate::machine::vars::CPLUS_INCLUDE_PATH;

const WHY: &str = "the C library's headers have to come after the C++ library's";

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (machine, call) = (context.machine, context.call);
    let mut edits = Vec::new();
    for (index, arg) in call.indexed() {
        if arg.is(opt::isystem) && is_misplaced(machine, call, arg.value()) {
            edits.push(Place::Instead(index).repair(["-idirafter".into(), arg.value()], WHY));
        }
    }
    if variable(context).is_some() {
        let why = format!("/usr/include is left out of {CPLUS_INCLUDE_PATH}: {WHY}");
        edits.push(Place::Front.note(why));
    }
    Ok(edits)
}

/// `CPLUS_INCLUDE_PATH` without the C library's directory. `None` if the variable does not list it.
pub(super) fn variable(context: &Context) -> Option<(&'static str, BString)> {
    let (machine, call) = (context.machine, context.call);
    let list = machine.settings().cxx_include_path_text.as_ref()?;
    let entries = list.split_str(":");
    let (misplaced, kept): (Vec<_>, Vec<_>) =
        entries.partition(|it| is_misplaced(machine, call, it));
    if misplaced.is_empty() {
        return None;
    }
    // An empty entry means the current directory, but an empty variable means no directory, so write `.`.
    let spelled = kept
        .iter()
        .map(|it| if it.is_empty() { b".".as_slice() } else { it });
    Some((CPLUS_INCLUDE_PATH, bstr::join(":", spelled).into()))
}

/// Whether `directory` is the C library's, which this command searches anyway.
pub(super) fn is_misplaced(machine: &dyn Machine, call: &Invocation, directory: &[u8]) -> bool {
    let directory = machine.path(directory);
    if directory.name() != "include" || machine.os().is_windows() {
        return false;
    }
    let args = call.seen();
    let sysroot = machine.path(args.nonempty_value(opt::sysroot_EQ).unwrap_or("/".into()));
    call.any(|language| matches!(language, Language::Cxx | Language::Hip | Language::Header))
        && !args.has_any(&[opt::nostdinc, opt::nostdlibinc])
        && machine.same_file(&directory, &sysroot.join("usr/include"))
}
