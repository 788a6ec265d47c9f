//! Turns on the language features that a HIP source has with clang, where nvcc's defaults differ.

use bstr::BString;

use super::context::Context;
use super::dialect::{LEVELS, STANDARD};
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::source::Language;
use crate::backend::nvidia::toolkit::Release;
use crate::base::{Os, Result};
use crate::cmdline::{Edit, Place, Query};

/// An option of nvcc's that a HIP source gets, unless the command has made its own choice.
struct Default {
    word: &'static str,
    /// The names under which the command may have it.
    names: &'static [&'static str],
    first_cuda: Option<Release>,
    why: &'static str,
}

/// From this release on nvcc can hide kernels, and warns that CUDA 13 does.
const HIDES_KERNELS: Release = Release::new(12, 8);

const DEFAULTS: &[Default] = &[
    Default {
        word: "--expt-relaxed-constexpr",
        names: &["expt-relaxed-constexpr"],
        first_cuda: None,
        why: "kernels may call constexpr functions, as with clang",
    },
    Default {
        word: "--extended-lambda",
        names: &["extended-lambda", "expt-extended-lambda"],
        first_cuda: None,
        why: "a lambda may be __device__, as with clang",
    },
    Default {
        word: "-device-entity-has-hidden-visibility=false",
        names: &["device-entity-has-hidden-visibility"],
        first_cuda: Some(HIDES_KERNELS),
        why: "a shared library exports its kernels, as with clang",
    },
    Default {
        word: "-static-global-template-stub=false",
        names: &["static-global-template-stub"],
        first_cuda: Some(HIDES_KERNELS),
        why: "another file may instantiate a kernel template, as with clang",
    },
];

pub(super) fn defaults(Context { call, cuda, .. }: &Context) -> Result<Vec<Edit>> {
    let is_due = |it: &&Default| {
        call.compiles_cuda() && cuda.release >= it.first_cuda && !call.has_own(it.names)
    };
    let edit = |it: &Default| Place::Front.put([it.word], it.why);
    Ok(DEFAULTS.iter().filter(is_due).map(edit).collect())
}

/// Adds `-std=c++17` if the host's compiler has an older default, since nvcc follows that default.
pub(super) fn standard(context: &Context) -> Result<Vec<Edit>> {
    let Context { call, host, .. } = *context;
    if !host.is_some_and(|it| it.predates_cxx17()) || call.args.has_any(STANDARD) {
        return Ok(Vec::new());
    }
    let mut words = vec![BString::from("-std=c++17")];
    let has_c = call.sources_in(Language::C).next().is_some();
    if context.os() == Os::Linux && !has_c {
        words.push("-Xcompiler=-std=gnu++17".into());
    }
    Ok(vec![Place::Front.put(words, "clang's default standard")])
}

/// Passes hipcc's default `-O3` through `-Xcompiler`. nvcc's own `-O3` would come after a level
/// that the user gives in `-Xcompiler`, and overrule it.
pub(super) fn level(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let has_level = call.args.has_any(LEVELS) || call.has_own(&["optimize", "G", "device-debug"]);
    let has_use =
        call.invoked_as == InvokedAs::Hipcc && call.compiles() && context.os() == Os::Linux;
    let edit = || Place::Front.put(["-Xcompiler=-O3"], "hipcc's default level");
    Ok(Vec::from_iter((has_use && !has_level).then(edit)))
}
