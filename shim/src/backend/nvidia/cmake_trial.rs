//! CMake's trial of its HIP compiler.

use bstr::BString;

use super::invocation::Invocation;
use super::options::{self, value_of};
use crate::base::text;
use crate::clang::opt;
use crate::cmdline::Query;
use crate::machine::Machine;

/// CMake learns from this source's build how to link its HIP language.
const TRIAL_SOURCE: &str = "CMakeHIPCompilerId.hip";

/// The command with which CMake is to link, if this is its trial. It would take the host's compiler,
/// which adds no rpath and links no device code. With MSVC it takes the linker, whatever we say.
pub fn linker(machine: &dyn Machine, call: &Invocation) -> Option<Vec<BString>> {
    let is_trial = call.inputs.iter().any(|it| call.file(it) == TRIAL_SOURCE);
    if !is_trial || !call.links_host() || !call.args.has(opt::v) || machine.os().is_windows() {
        return None;
    }
    let mut command = vec![machine.own_path()?.to_word()];
    let host = call.args.last_of(&[options::ccbin]);
    command.extend(host.map(|it| text::joined("-ccbin=", value_of(it))));
    Some(command)
}
