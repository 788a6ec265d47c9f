//! The GPUs that a command builds for.

use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};

use super::invocation::Invocation;
use super::options::{self, value_of};
use crate::backend::target_list::TargetList;
use crate::base::{Diagnostic, Guess, Machine, Origin, Result, Sourced, overlay, text, vars};
use crate::clang::opt;
use crate::cmdline::arg::Meaning;
use crate::cmdline::{Arg, Name, Query};
use crate::gpu::target::Target;

const NATIVE: &str = "native";
pub const FLAGS: &[Name] = &[opt::offload_arch_EQ, opt::no_offload_arch_EQ];

/// One of these exists where a driver is loaded. The second is WSL's.
const DEVICE_FILES: [&str; 2] = ["dev/nvidiactl", "dev/dxg"];

/// The targets of one command.
#[derive(Clone)]
pub struct Targets {
    /// Those of `--offload-arch`, of a link's inputs or of an overlay's list, which nvcc has to be told.
    pub offloaded: Vec<String>,
    /// Those of nvcc's own options.
    pub direct: Vec<String>,
    pub origin: Origin,
}

impl Targets {
    pub fn of(machine: &dyn Machine, call: &Invocation) -> Result<Self> {
        let mut offloaded: Vec<String> = Vec::new();
        for arg in call.args.iter().filter(|arg| arg.is_any(FLAGS)) {
            for name in arg.value().to_str_lossy().split(',').map(str::trim) {
                offloaded.retain(|known| known != name);
                if arg.is(opt::offload_arch_EQ) {
                    check_name(machine, arg, name)?;
                    offloaded.push(name.to_owned());
                } else if name == "all" {
                    offloaded.clear();
                }
            }
        }

        let mut direct: Vec<String> = Vec::new();
        for arg in call.args.all(options::names_targets) {
            for name in names_in(arg) {
                refuse_if_amds(machine, arg, &name)?;
                if !direct.contains(&name) {
                    direct.push(name);
                }
            }
        }

        let by_offload = call.args.last_of(FLAGS).filter(|_| !offloaded.is_empty());
        let origin = match by_offload.or(call.args.last_of(&[options::names_targets])) {
            Some(arg) => Origin::Flag(flag_of(arg), arg.source().clone()),
            None => Origin::Guess(Guess::NvccDefault),
        };
        Ok(Self {
            offloaded,
            direct,
            origin,
        })
    }

    pub fn is_default(&self) -> bool {
        self.origin.is(Guess::NvccDefault)
    }

    /// Takes the targets of a link's inputs, if they have any.
    pub fn adopt(&mut self, names: BTreeSet<String>) {
        if !names.is_empty() {
            self.offloaded = names.into_iter().collect();
            self.origin = Origin::Guess(Guess::LinkInput);
        }
    }

    /// Takes those that `hipshim setup --targets` has put into the root, if it has.
    pub fn adopt_list(&mut self, machine: &dyn Machine, root: &Sourced) -> Result<()> {
        let file = root.holding(root.path.join(overlay::CUDA_TARGETS));
        if !machine.exists(&file.path) {
            return Ok(());
        }
        let is_target = |it: &Target| capability(&it.to_string()).is_some();
        let list = TargetList::read(machine, file, is_target, "sm_90");
        for name in list.targets.iter().map(Target::to_string) {
            self.offloaded.retain(|known| *known != name);
            self.offloaded.push(name);
            self.origin = list.origin();
        }
        list.fault.map_or(Ok(()), Err)
    }

    /// For reports.
    pub fn names(&self) -> Vec<String> {
        let names = [self.offloaded.as_slice(), &self.direct].concat();
        if names.is_empty() {
            return vec!["nvcc's default target".to_owned()];
        }
        names
    }
}

/// An option for each target. The newest also gets PTX, as it would with `-arch`.
pub fn gencode_options(names: &[String]) -> Vec<BString> {
    let age = |name: &&String| text::numbers(name.as_bytes());
    let newest = names.iter().max_by_key(age);
    let option = |name: &String| match capability(name) {
        None => format!("-arch={NATIVE}"),
        Some(number) if Some(name) == newest && name.starts_with("sm_") => {
            format!("-gencode=arch=compute_{number},code=[{name},compute_{number}]")
        }
        Some(number) => format!("-gencode=arch=compute_{number},code={name}"),
    };
    names.iter().map(option).map(BString::from).collect()
}

/// `90a` for `sm_90a` or `compute_90a`.
pub fn capability(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("sm_").or(name.strip_prefix("compute_"))?;
    let digits = rest.strip_suffix(['a', 'f']).unwrap_or(rest);
    text::parse::<u32>(digits.as_bytes()).map(|_| rest)
}

/// Of `-gencode arch=compute_80,code=[sm_80,compute_80]`, what follows `code=`.
fn names_in(arg: &Arg) -> Vec<String> {
    let value = value_of(arg).to_str_lossy();
    let list = value.rsplit("code=").next().unwrap_or_default();
    let names = list.split([',', '[', ']', '"', '\\']);
    let names = names.filter(|name| !name.is_empty() && !name.contains('='));
    names.map(str::to_owned).collect()
}

fn flag_of(arg: &Arg) -> &'static str {
    match arg.meaning {
        Meaning::Option { spelling, .. } => spelling.trim_end_matches('='),
        _ => "",
    }
}

fn check_name(machine: &dyn Machine, arg: &Arg, name: &str) -> Result<()> {
    refuse_if_amds(machine, arg, name)?;
    if name == NATIVE {
        return require_gpu(machine);
    }
    if capability(name).is_some() {
        return Ok(());
    }
    Err(Diagnostic::new(format!("'{name}' is no NVIDIA GPU target"))
        .note(chosen_by(arg))
        .fix("name a target such as sm_90; hipshim doctor shows this machine's"))
}

fn refuse_if_amds(machine: &dyn Machine, arg: &Arg, name: &str) -> Result<()> {
    if !name.starts_with("gfx") && !name.starts_with("amdgcn") {
        return Ok(());
    }
    let message = format!("'{name}' is one of AMD's GPUs, and HIP_PLATFORM is nvidia");
    let switch = machine.os().set_command(vars::HIP_PLATFORM, b"amd");
    Err(Diagnostic::new(message)
        .note(chosen_by(arg))
        .fix(format!("name one of NVIDIA's, such as sm_90, or {switch}")))
}

fn chosen_by(arg: &Arg) -> String {
    format!("it is named by {} in {}", flag_of(arg), arg.source())
}

/// With no GPU, nvcc would only warn, and build for its default.
fn require_gpu(machine: &dyn Machine) -> Result<()> {
    let root = machine.settings().system_root(machine.os());
    let has_device = DEVICE_FILES.iter().any(|it| machine.exists(&root.join(it)));
    if has_device || machine.os().is_windows() {
        return Ok(());
    }
    let message = "the target is 'native', but no NVIDIA GPU was found on this machine";
    Err(Diagnostic::new(message).fix("name the GPU, as in --offload-arch=sm_90"))
}
