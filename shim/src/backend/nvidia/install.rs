//! Puts HIP's headers and a CUDA toolkit together.

use std::ops::Deref;

use super::invocation::Invocation;
use super::search;
use super::toolkit::Toolkit;
use crate::backend::install::{HipInstall, Request, named_by};
use crate::base::{Diagnostic, Result};
use crate::clang::opt;
use crate::cmdline::Name;
use crate::hip::candidates::{CompilerDirs, RootSearch};
use crate::hip::inventory::FoundHip;
use crate::hip::rejected::RejectedCandidates;
use crate::machine::{Machine, Sourced, vars};

/// HIP, with a toolkit. A link needs no headers, and `hipconfig --path` no CUDA.
pub(crate) struct Install {
    shared: HipInstall,
    pub cuda: Result<Toolkit>,
}

impl Deref for Install {
    type Target = HipInstall;

    fn deref(&self) -> &HipInstall {
        &self.shared
    }
}

impl Install {
    /// Fails only when `HIPSHIM_VERSION` cannot be met.
    pub(crate) fn detect(machine: &dyn Machine, mut request: Request) -> Result<Self> {
        request.adopt_overlay(machine);
        request.choose_version(machine, hips, |_, _| Ok(()))?;
        let search = cuda_search(machine, &request);
        let mut shared =
            HipInstall::find(request, &hip_search(machine), RejectedCandidates::default());
        let cuda = search.find(shared.request.toolkit.as_ref(), &mut shared.rejected);
        Ok(Self { shared, cuda })
    }

    pub(super) fn candidates(&self, machine: &dyn Machine) -> Vec<Sourced> {
        self.request.candidates(&hip_search(machine))
    }

    pub(crate) fn cuda(&self) -> Result<&Toolkit> {
        self.cuda.as_ref().map_err(Clone::clone)
    }
}

pub(crate) fn request(machine: &dyn Machine, call: &Invocation) -> Result<Request> {
    let flag = |name: Name| Some(named_by(machine, name, call.install_flag(name)?));
    Ok(Request {
        toolkit: flag(opt::cuda_path_EQ).or(named_by_variable(machine)),
        ..Request::for_roots(machine, flag)?
    })
}

/// Every HIP that is named or can be found.
pub(crate) fn hips(machine: &dyn Machine, request: &Request) -> Vec<FoundHip> {
    request.inventory(&hip_search(machine))
}

/// Every toolkit that is named or can be found.
pub(crate) fn toolkits(machine: &dyn Machine, request: &Request) -> Vec<Toolkit> {
    let named = request.toolkit.iter().chain(&machine.settings().cuda_home);
    cuda_search(machine, request).inventory(named.cloned())
}

fn cuda_search<'a>(machine: &'a dyn Machine, request: &Request) -> search::ToolkitSearch<'a> {
    search::ToolkitSearch {
        machine,
        system_root: machine.settings().system_root(machine.os()),
        own_overlay: request.own_overlay.clone(),
    }
}

/// The search for HIP's root. Unlike AMD's, it takes no candidates from a compiler's location.
fn hip_search(machine: &dyn Machine) -> RootSearch<'_> {
    RootSearch {
        machine,
        system_root: machine.settings().system_root(machine.os()),
        compiler_dirs: Box::new(CompilerDirs::default),
        is_compiler_named: false,
    }
}

fn named_by_variable(machine: &dyn Machine) -> Option<Sourced> {
    let settings = machine.settings();
    settings.cuda_path.clone().or(settings.cuda_home.clone())
}

/// A note that suggests `HIP_PLATFORM=nvidia`, if no platform is set and this machine has CUDA or
/// NVIDIA's driver. It is added to errors about missing parts of ROCm.
pub(crate) fn suggestion(machine: &dyn Machine) -> Option<String> {
    if machine.settings().hip_platform.is_some() {
        return None;
    }
    let search = cuda_search(machine, &Request::for_roots(machine, |_| None).ok()?);
    let named = named_by_variable(machine);
    let switch = machine.os().set_command(vars::HIP_PLATFORM, b"nvidia");
    let Ok(cuda) = search.find(named.as_ref(), &mut RejectedCandidates::default()) else {
        let tool = machine.find_program(b"nvidia-smi")?;
        return Some(format!(
            "found '{tool}'; to build for NVIDIA's GPUs, install CUDA and: {switch}"
        ));
    };
    Some(format!(
        "found '{}'; to build for NVIDIA's GPUs with it: {switch}",
        cuda.nvcc
    ))
}

pub(crate) fn outdated_platform(machine: &dyn Machine) -> Option<Diagnostic> {
    let is_outdated = *machine.settings().hip_platform.as_ref()? == "nvcc";
    is_outdated.then(|| Diagnostic::new("HIP_PLATFORM=nvcc is deprecated; use HIP_PLATFORM=nvidia"))
}
