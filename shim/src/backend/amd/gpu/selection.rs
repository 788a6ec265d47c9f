//! Which targets a command builds for: flags, then `HCC_AMDGPU_TARGET`, the machine, and clang's default.

use bstr::ByteSlice;

use super::machine;
use super::target::Target;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::base::machine::Machine;
use crate::base::origin::Guess;
use crate::base::origin::Origin;
use crate::base::vars;
use crate::cmdline::arg::Arg;
use crate::cmdline::query::Query;

pub const FLAG: &str = "--offload-arch=";
pub const NATIVE: &str = "native";

pub struct Selection {
    pub targets: Vec<Target>,
    pub origin: Origin,
    /// What `native` stands for; empty if it is not asked for or no GPU is found.
    pub native: Vec<Target>,
}

/// The ids in a comma-separated list. `gfx000` is how AMD's enumerator reports a CPU.
pub fn ids(list: &[u8]) -> Vec<String> {
    let ids = list
        .split_str(",")
        .map(|id| id.trim_ascii().to_str_lossy().into_owned());
    ids.filter(|id| !id.is_empty() && id != "gfx000").collect()
}

impl Selection {
    pub fn read(machine: &dyn Machine, call: &Invocation, install: &Install) -> Self {
        let has_ids = |arg: &&Arg| !ids(arg.value()).is_empty();
        let wants_native = call
            .args
            .all(FLAG)
            .any(|arg| ids(arg.value()).iter().any(|id| id == NATIVE));
        let native = if wants_native {
            machine::gpus(machine, install)
        } else {
            Vec::new()
        };
        let from_variable = machine
            .variable(vars::HCC_AMDGPU_TARGET)
            .map(|list| ids(&list))
            .unwrap_or_default();

        let (mut targets, origin) = if let Some(arg) = call.args.all(FLAG).rfind(has_ids) {
            (
                Vec::new(),
                Origin::Flag("--offload-arch", arg.source().clone()),
            )
        } else if call.args.has("--offload-targets=") {
            (Vec::new(), Origin::Guess(Guess::OffloadFlag))
        } else if !from_variable.is_empty() {
            (
                from_variable.iter().map(|id| Target::new(id)).collect(),
                Origin::Variable(vars::HCC_AMDGPU_TARGET),
            )
        } else {
            (
                machine::gpus(machine, install),
                Origin::Guess(Guess::MachineGpus),
            )
        };
        for arg in call
            .args
            .iter()
            .filter(|arg| [FLAG, "--no-offload-arch="].contains(&arg.name()))
        {
            for id in ids(arg.value()) {
                let named = if id == NATIVE && !native.is_empty() {
                    native.clone()
                } else {
                    vec![Target::new(&id)]
                };
                if arg.name() == FLAG {
                    targets.extend(named);
                } else {
                    targets.retain(|target| id != "all" && !named.contains(target));
                }
            }
        }
        targets.sort();
        targets.dedup();
        if targets.is_empty() && !call.args.has("--offload-targets=") {
            let major = install.clang.as_ref().ok().and_then(|clang| clang.major);
            let default =
                Target::new(crate::clang::capabilities::Capabilities::of(major).default_target);
            return Self {
                targets: vec![default],
                origin: Origin::Guess(Guess::ClangDefault),
                native,
            };
        }
        Self {
            targets,
            origin,
            native,
        }
    }

    pub fn is_clang_default(&self) -> bool {
        matches!(self.origin, Origin::Guess(Guess::ClangDefault))
    }
}
