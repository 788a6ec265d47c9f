//! The test build with which CMake identifies its HIP compiler.

use bstr::ByteSlice;

use super::invocation::Invocation;
use super::options::{self, value_of};
use crate::base::text;
use crate::clang::opt;
use crate::cmdline::Query;
use crate::machine::Machine;
use crate::plan::CmakeLinker;

/// CMake learns from this source's build how to link its HIP language.
const TRIAL_SOURCE: &str = "CMakeHIPCompilerId.hip";

/// The command that CMake should link with, if this is its test build. By default CMake takes the host's
/// compiler, which adds no rpath and links no device code. With MSVC it always takes the linker.
pub(super) fn linker(machine: &dyn Machine, call: &Invocation) -> Option<CmakeLinker> {
    let is_trial = call.files().any(|it| it == TRIAL_SOURCE);
    if !is_trial || !call.links_host() || !call.args.has(opt::v) || machine.os().is_windows() {
        return None;
    }
    let mut command = vec![machine.own_path()?.to_word()];
    let host = call.args.last_of(&[options::ccbin]);
    command.extend(host.map(|it| text::joined("-ccbin=", value_of(it))));
    Some(CmakeLinker { command, line })
}

/// A line for nvcc's verbose output that makes CMake link with `program`. CMake takes its linker,
/// and the kind of runtime, from the last command there that has nvcc's library directories. `None`
/// unless nvcc has printed those directories.
fn line(messages: &[u8], program: &[u8]) -> Option<Vec<u8>> {
    let mut from_last = messages.lines().rev();
    let dirs = from_last.find_map(|it| it.strip_prefix(b"#$ LIBRARIES="))?;
    let runtime = match messages.contains_str(" -lcudart_static ") {
        true => " -lcudart_static\n",
        false => " -lcudart\n",
    };
    Some([b"#$ ", program, b" ", dirs, runtime.as_bytes()].concat())
}
