//! What a command's options, and the variable that stands in for them, say about targets.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::backend::amd::invocation::Invocation;
use crate::clang::opt;
use crate::clang::table::forwarded;
use crate::cmdline::{Arg, Query};
use crate::machine::settings::Settings;
use crate::machine::{Guess, Origin, vars};

pub(crate) const NATIVE: &str = "native";

/// Clang takes commas. CMake's lists have semicolons, and a tool's output has spaces or lines.
const SEPARATORS: &[u8] = b",; \t\r\n";

/// The ids in a list. `gfx000` is how AMD's enumerator reports a CPU.
pub(crate) fn ids(list: &[u8]) -> Vec<String> {
    list.split(|byte| SEPARATORS.contains(byte))
        .map(|id| id.to_str_lossy().into_owned())
        .filter(|id| !id.is_empty() && id != "gfx000")
        .collect()
}

pub(super) fn variable_ids(settings: &Settings) -> Vec<String> {
    let list = settings.gpu_targets.as_ref();
    list.map(|list| ids(list)).unwrap_or_default()
}

/// The options that add or remove targets. Clang 22 takes them behind `-Xarch_device` too; older
/// ones refuse that.
pub(super) fn target_options(args: &[Arg]) -> impl DoubleEndedIterator<Item = Cow<'_, Arg>> {
    let options = args.iter().filter_map(|arg| match arg.name()? {
        opt::Xarch_device => forwarded(arg).map(Cow::Owned),
        _ => Some(Cow::Borrowed(arg)),
    });
    options.filter(|arg| arg.is_any(&[opt::offload_arch_EQ, opt::no_offload_arch_EQ]))
}

/// The last option that names a target.
pub(crate) fn last_naming(args: &[Arg]) -> Option<Origin> {
    let names_any = |arg: &Cow<Arg>| arg.is(opt::offload_arch_EQ) && !ids(arg.value()).is_empty();
    let arg = target_options(args).rfind(names_any)?;
    Some(Origin::Flag(
        opt::offload_arch_EQ.bare(),
        arg.source().clone(),
    ))
}

pub(super) fn asks_for_native(settings: &Settings, call: &Invocation) -> bool {
    let options = target_options(call.seen());
    let mut names: Vec<String> = options.flat_map(|arg| ids(arg.value())).collect();
    if let Some(Origin::Variable(_)) = users_choice(settings, call) {
        names.extend(variable_ids(settings));
    }
    names.iter().any(|name| name == NATIVE)
}

/// Where the user names the targets, if anywhere. As with AMD's hipcc, a config file's targets do
/// not count here: they are built as well as the machine's.
pub(crate) fn users_choice(settings: &Settings, call: &Invocation) -> Option<Origin> {
    if let Some(flag) = last_naming(&call.args) {
        Some(flag)
    } else if call.seen().has(opt::offload_targets_EQ) {
        Some(Origin::Guess(Guess::OffloadFlag))
    } else if !variable_ids(settings).is_empty() {
        Some(Origin::Variable(vars::HCC_AMDGPU_TARGET))
    } else {
        None
    }
}
