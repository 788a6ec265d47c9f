//! Options that may or may not reach a device pass. If a command has any, clang picks the device libraries.

use std::borrow::Cow;

use super::switches::is_switch;
use crate::backend::amd::invocation::Invocation;
use crate::clang::table::forwarded;
use crate::clang::{opt, triple};
use crate::cmdline::{Arg, Name};

/// Besides the switches, these decide a command's targets or their libraries.
const DECISIVE: &[Name] = &[
    opt::offload_arch_EQ,
    opt::no_offload_arch_EQ,
    opt::offload_targets_EQ,
    opt::mcode_object_version_EQ,
    opt::offloadlib,
    opt::no_offloadlib,
    opt::hip_device_lib_EQ,
    opt::rocm_device_lib_path_EQ,
    opt::fsanitize_EQ,
];

/// What keeps us from being sure of a command's device passes.
pub(crate) struct UncertainOption {
    pub cause: String,
    /// The options in question, as far as they are known.
    pub options: Vec<Arg>,
}

impl UncertainOption {
    pub(crate) fn of(call: &Invocation) -> Option<Self> {
        let by_architecture = call.seen().iter().filter(|arg| is_for_architecture(arg));
        let candidates = call.config.doubtful.iter().chain(by_architecture);
        let options: Vec<Arg> = candidates.filter_map(decisive_option).collect();
        let cause = match (&call.config.unknown, options.first()) {
            (Some(unknown), _) => unknown.clone(),
            (None, Some(arg)) => format!("{} in {}", arg.text(), arg.source()),
            (None, None) => return None,
        };
        Some(Self { cause, options })
    }
}

/// As in `-Xarch_amdgcn`, which only the newest clangs obey.
fn is_for_architecture(arg: &Arg) -> bool {
    arg.is(opt::Xarch_) && triple::is_amdgpu(arg.joined_value())
}

fn decisive_option(arg: &Arg) -> Option<Arg> {
    if arg.is(opt::Xarch_host) {
        return None;
    }
    let option = forwarded(arg).map_or(Cow::Borrowed(arg), Cow::Owned);
    (option.is_any(DECISIVE) || is_switch(&option)).then(|| option.into_owned())
}
