//! Keeps a sanitizer to the host where no GPU target can take it. Clang would only warn that it
//! ignores it there, but that fails under `-Werror`.

use bstr::{BString, ByteSlice};

use super::context::Context;
use super::host_only::confine;
use crate::backend::amd::device_code::may_sanitize;
use crate::base::{Result, text};
use crate::clang::table::{for_device_passes, quietly};
use crate::clang::{opt, runtimes};
use crate::cmdline::{Arg, Edit, Place, Query};

const WHY: &str = "no GPU target of this command can take that sanitizer";

/// Every sanitizer other than these and `address` is a check of the undefined-behaviour sanitizer.
const ONLY_FOR_CPUS: &[&str] = &[
    "dataflow",
    "fuzzer",
    "fuzzer-no-link",
    "hwaddress",
    "leak",
    "memory",
    "safe-stack",
    "thread",
];

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    // The new driver prepares a device link whether or not there is code for one.
    let has_device_link =
        call.links_device_code() || (call.is_hip_link() && context.uses_new_driver());
    // Such a clang links a library for the GPU's reports, which clashes with the address sanitizer's library.
    let misleads_link = has_device_link && context.clang.capabilities.links_offload_sanitizer;
    if !(call.builds_device() || has_device_link) || !call.args.has(opt::fsanitize_EQ) {
        return Ok(Vec::new());
    }
    let device = Device::of(context);
    let lists = call.indexed().filter(|(_, arg)| arg.is(opt::fsanitize_EQ));
    let divided = lists.filter_map(|(index, arg)| divide(context, &device, index, arg));
    let mut edits: Vec<Edit> = divided.collect();
    // A device link with no targets is for clang's default GPU, which takes no sanitizer.
    let is_any_for_host = !edits.is_empty() || context.targets.is_none();
    if !call.builds_device() && !misleads_link {
        edits.clear();
    }
    // The device link sees the host's flags, even those behind -Xarch_host.
    if is_any_for_host && has_device_link {
        let why = "the device link would warn of a sanitizer that is meant for the host";
        edits.push(Place::Front.repair(["-Wno-option-ignored"], why));
    }
    Ok(edits)
}

/// Overrules `-fno-gpu-sanitize` for a clang that misreads it. The flag is not needed once the
/// sanitizers are behind `-Xarch_host`, but it cannot be removed, since it may be in a config file.
pub(super) fn overrule_no_gpu_sanitize(context: &Context) -> Result<Vec<Edit>> {
    let is_affected =
        context.targets.is_some() && context.clang.capabilities.misreads_no_gpu_sanitize;
    let choice = for_device_passes(context.call.seen())
        .rfind(|(_, option)| option.is_any(&[opt::fgpu_sanitize, opt::fno_gpu_sanitize]));
    let Some((scope, _)) = choice.filter(|(_, it)| is_affected && it.is(opt::fno_gpu_sanitize))
    else {
        return Ok(Vec::new());
    };
    let why = "with -fno-gpu-sanitize, this clang would give the GPU none of the command's options";
    let words = [
        scope,
        "-fgpu-sanitize".into(),
        scope,
        "-fno-sanitize=all".into(),
    ];
    Ok(vec![Place::Back.repair(quietly(words), why)])
}

/// Which sanitizers some device pass may take.
struct Device {
    takes_address: bool,
    takes_undefined: bool,
}

impl Device {
    fn of(context: &Context) -> Self {
        let targets = context.targets.map_or(&[][..], |it| &it.targets);
        Self {
            takes_address: may_sanitize(context.call, targets),
            takes_undefined: context.clang.capabilities.has_device_undefined_sanitizer
                && Self::can_report_undefined(context),
        }
    }

    /// A check traps, or calls a library that few builds of clang have for the GPU.
    fn can_report_undefined(context: &Context) -> bool {
        let args = context.call.seen();
        let library = if args.has(opt::fsanitize_minimal_runtime) {
            "ubsan_minimal"
        } else {
            "ubsan_standalone"
        };
        let covers_all = |name: &[u8]| name == b"all" || name == b"undefined";
        let last_choice = args.last_of(&[opt::fsanitize_trap_EQ, opt::fno_sanitize_trap_EQ]);
        // The spelling without a list stands for all.
        let always_traps = last_choice.is_some_and(|it| {
            it.is(opt::fsanitize_trap_EQ)
                && (it.value().is_empty() || it.value().split_str(",").any(covers_all))
        });
        always_traps || runtimes::for_gpu(context.machine, context.clang, library).is_some()
    }

    fn takes(&self, sanitizer: &[u8]) -> bool {
        if sanitizer == b"address" {
            return self.takes_address;
        }
        self.takes_undefined && !ONLY_FOR_CPUS.iter().any(|it| it.as_bytes() == sanitizer)
    }
}

fn divide(context: &Context, device: &Device, index: usize, arg: &Arg) -> Option<Edit> {
    let sanitizers = arg.value().split_str(",");
    let (for_both, for_host): (Vec<_>, Vec<_>) = sanitizers.partition(|it| device.takes(it));
    if for_host.is_empty() {
        return None;
    }
    if for_both.is_empty() {
        return Some(confine(context, index, WHY));
    }
    let flag = |list: Vec<&[u8]>| text::joined("-fsanitize=", bstr::join(",", list));
    let mut words: Vec<BString> = vec![flag(for_both)];
    if context.call.builds_host() {
        words.extend(["-Xarch_host".into(), flag(for_host)]);
    }
    Some(Place::Instead(index).repair(words, WHY))
}
