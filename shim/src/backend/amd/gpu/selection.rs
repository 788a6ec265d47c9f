//! Which targets a command builds for: flags, then `HCC_AMDGPU_TARGET`, then this machine's GPUs,
//! then clang's default.

use bstr::ByteSlice;

use super::target::Target;
use crate::backend::amd::invocation::Invocation;
use crate::base::origin::{Guess, Origin};
use crate::base::settings::Settings;
use crate::base::vars;
use crate::clang::capabilities::Capabilities;
use crate::clang::opt;
use crate::cmdline::arg::Arg;
use crate::cmdline::query::Query;

pub const NATIVE: &str = "native";

/// The targets of one command, sorted.
pub struct Selection {
    pub targets: Vec<Target>,
    pub origin: Origin,
    /// What `native` stands for; empty if it is not asked for or no GPU is found.
    pub native: Vec<Target>,
}

impl Selection {
    /// `gpus` are this machine's, if [`depends_on_gpus`] says that they matter.
    pub fn choose(
        settings: &Settings,
        call: &Invocation,
        clang: &Capabilities,
        gpus: &[Target],
    ) -> Self {
        let native = if asks_for_native(call) { gpus } else { &[] };
        let mut origin = origin(settings, call);
        let mut targets = match origin {
            Origin::Variable(_) => variable_ids(settings)
                .iter()
                .map(|id| Target::new(id))
                .collect(),
            Origin::Guess(Guess::MachineGpus) => gpus.to_vec(),
            _ => Vec::new(),
        };
        for arg in &call.args {
            apply_flag(arg, native, &mut targets);
        }
        targets.sort();
        targets.dedup();
        if targets.is_empty() && !call.args.has(opt::offload_targets_EQ) {
            targets.push(Target::new(clang.default_target));
            origin = Origin::Guess(Guess::ClangDefault);
        }
        Self {
            targets,
            origin,
            native: native.to_vec(),
        }
    }

    pub fn is_clang_default(&self) -> bool {
        self.origin.is(Guess::ClangDefault)
    }

    pub fn names(&self) -> Vec<String> {
        self.targets.iter().map(Target::to_string).collect()
    }
}

pub fn depends_on_gpus(settings: &Settings, call: &Invocation) -> bool {
    asks_for_native(call) || origin(settings, call).is(Guess::MachineGpus)
}

/// The ids in a comma-separated list. `gfx000` is how AMD's enumerator reports a CPU.
pub fn ids(list: &[u8]) -> Vec<String> {
    list.split_str(",")
        .map(|id| id.trim_ascii().to_str_lossy().into_owned())
        .filter(|id| !id.is_empty() && id != "gfx000")
        .collect()
}

fn variable_ids(settings: &Settings) -> Vec<String> {
    let list = settings.gpu_targets.as_ref();
    list.map(|list| ids(list)).unwrap_or_default()
}

fn asks_for_native(call: &Invocation) -> bool {
    let flags = call.args.all(opt::offload_arch_EQ);
    flags
        .flat_map(|arg| ids(arg.value()))
        .any(|id| id == NATIVE)
}

/// The first source that names any target.
fn origin(settings: &Settings, call: &Invocation) -> Origin {
    let mut flags = call.args.all(opt::offload_arch_EQ);
    if let Some(arg) = flags.rfind(|arg| !ids(arg.value()).is_empty()) {
        Origin::Flag(opt::offload_arch_EQ.bare(), arg.source().clone())
    } else if call.args.has(opt::offload_targets_EQ) {
        Origin::Guess(Guess::OffloadFlag)
    } else if !variable_ids(settings).is_empty() {
        Origin::Variable(vars::HCC_AMDGPU_TARGET)
    } else {
        Origin::Guess(Guess::MachineGpus)
    }
}

/// Adds or takes away the targets that an argument names, if it names any.
fn apply_flag(arg: &Arg, native: &[Target], targets: &mut Vec<Target>) {
    if !arg.is_any(&[opt::offload_arch_EQ, opt::no_offload_arch_EQ]) {
        return;
    }
    for id in ids(arg.value()) {
        let named = if id == NATIVE && !native.is_empty() {
            native.to_vec()
        } else {
            vec![Target::new(&id)]
        };
        if arg.is(opt::offload_arch_EQ) {
            targets.extend(named);
        } else if id == "all" {
            targets.clear();
        } else {
            targets.retain(|target| !named.contains(target));
        }
    }
}
