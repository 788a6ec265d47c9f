//! The GPUs that a command builds for.

use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};

use super::detected::Nvidia;
use super::gpus;
use super::options::{self, value_of};
use super::toolkit::Toolkit;
use crate::backend::target_list::TargetList;
use crate::base::{Diagnostic, Result, text};
use crate::clang::opt;
use crate::cmdline::arg::Meaning;
use crate::cmdline::{Arg, Name, Query};
use crate::gpu::target::Target;
use crate::machine::{Guess, Machine, Origin, Probe, Sourced, overlay, vars};

const NATIVE: &str = "native";
const SUFFIXES: [char; 2] = ['a', 'f'];
pub(super) const FLAGS: &[Name] = &[opt::offload_arch_EQ, opt::no_offload_arch_EQ];

/// The targets of one command.
pub(super) struct Targets {
    /// The targets that we must pass to nvcc: from `--offload-arch`, a link's inputs, an overlay's
    /// list or this machine.
    pub offloaded: Vec<String>,
    /// The targets that nvcc's own options name.
    pub direct: Vec<String>,
    /// The GPUs that nvcc's own `native` stands for, if the command has it.
    native_gpus: Vec<String>,
    pub origin: Origin,
    /// Why a GPU of this machine is left out of the default.
    pub warnings: Vec<Diagnostic>,
}

impl Targets {
    pub(super) fn of(nvidia: &Nvidia, probe: &dyn Probe) -> Result<Self> {
        let (machine, call, install) = nvidia.unpack();
        let native = || gpus::native(machine, probe, install.cuda()?);
        let mut offloaded: Vec<String> = Vec::new();
        for arg in call.args.iter().filter(|arg| arg.is_any(FLAGS)) {
            let list = arg.value().to_str_lossy();
            for name in list.split([',', ';', ' ']).filter(|it| !it.is_empty()) {
                let names = match name {
                    NATIVE => native()?,
                    _ => vec![name.to_owned()],
                };
                offloaded.retain(|known| !names.contains(known));
                if arg.is(opt::offload_arch_EQ) {
                    names
                        .iter()
                        .try_for_each(|it| check_name(machine, arg, it))?;
                    offloaded.extend(names);
                } else if name == "all" {
                    offloaded.clear();
                }
            }
        }

        let mut direct: Vec<String> = Vec::new();
        let mut native_gpus = Vec::new();
        for arg in call.args.all(options::names_targets) {
            for name in names_in(arg) {
                refuse_if_amds(machine, arg, &name)?;
                // With no GPU, nvcc would only warn, and build for its default.
                if name == NATIVE {
                    let visible = gpus::visible(machine, probe, install.cuda()?)?;
                    native_gpus = Vec::from_iter(visible.iter().map(|it| format!("sm_{it}")));
                }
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
            native_gpus,
            origin,
            warnings: Vec::new(),
        })
    }

    pub(super) fn is_default(&self) -> bool {
        self.origin.is(Guess::NvccDefault)
    }

    /// Takes the targets of a link's inputs, if they have any.
    pub(super) fn adopt(&mut self, names: BTreeSet<String>) {
        if !names.is_empty() {
            self.offloaded = names.into_iter().collect();
            self.origin = Origin::Guess(Guess::LinkInput);
        }
    }

    /// Takes the targets that `hipshim setup --targets` has stored in the root, if any.
    pub(super) fn adopt_list(&mut self, machine: &dyn Machine, root: &Sourced) -> Result<()> {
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

    /// Takes the GPUs of this machine, if any can be seen.
    pub(super) fn adopt_gpus(&mut self, machine: &dyn Machine, probe: &dyn Probe, cuda: &Toolkit) {
        let Ok(gpus) = gpus::visible(machine, probe, cuda) else {
            return;
        };
        for target in gpus::targets_for(&gpus, probe, cuda) {
            match target {
                Ok(name) if self.offloaded.contains(&name) => {}
                Ok(name) => self.offloaded.push(name),
                Err(too_old) => self.warnings.push(too_old),
            }
        }
        if !self.offloaded.is_empty() {
            self.origin = Origin::Guess(Guess::MachineGpus);
        }
    }

    /// The names, with this machine's GPUs in the place of nvcc's `native`.
    pub(super) fn resolved_names(&self) -> Vec<String> {
        let mut names = self.names();
        names.retain(|it| it != NATIVE);
        names.extend_from_slice(&self.native_gpus);
        names
    }

    /// For reports.
    pub(super) fn names(&self) -> Vec<String> {
        let names = [self.offloaded.as_slice(), &self.direct].concat();
        if names.is_empty() {
            return vec!["nvcc's default target".to_owned()];
        }
        names
    }
}

/// An option for each target. The newest also gets PTX, and so does the newest whose PTX is portable.
pub(super) fn gencode_options(names: &[String]) -> Vec<BString> {
    let portable = names.iter().filter(|it| !is_specific(it));
    let with_ptx = [newest(names.iter()), newest(portable)];
    let option = |name: &String| {
        let ptx = name.replace("sm_", "compute_");
        match with_ptx.contains(&Some(name)) && *name != ptx {
            true => format!("-gencode=arch={ptx},code=[{name},{ptx}]"),
            false => format!("-gencode=arch={ptx},code={name}"),
        }
    };
    names.iter().map(option).map(BString::from).collect()
}

/// The option for PTX that later GPUs can run. `None` if one of the targets gives such PTX already.
pub(super) fn portable_ptx_option(names: &[String]) -> Option<BString> {
    let newest = newest(names.iter()).filter(|_| names.iter().all(|it| is_specific(it)))?;
    let number = capability(newest)?.trim_end_matches(SUFFIXES);
    Some(format!("-gencode=arch=compute_{number},code=compute_{number}").into())
}

fn newest<'a>(names: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    names.max_by_key(|name| text::numbers(name.as_bytes()))
}

/// Whether it is a target such as `sm_90a`, whose machine code and PTX run only on one GPU or family.
pub(super) fn is_specific(name: &str) -> bool {
    name.ends_with(SUFFIXES)
}

/// `90a` for `sm_90a` or `compute_90a`.
pub(crate) fn capability(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("sm_").or(name.strip_prefix("compute_"))?;
    let digits = rest.strip_suffix(SUFFIXES).unwrap_or(rest);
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
