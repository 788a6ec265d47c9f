//! Puts HIP's headers and a CUDA toolkit together.

use super::invocation::Invocation;
use super::search;
use super::toolkit::Toolkit;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::origin::{Guess, Origin, Sourced};
use crate::base::path::Path;
use crate::base::rejected::RejectedCandidates;
use crate::base::vars;
use crate::clang::opt;
use crate::cmdline::table::Name;
use crate::hip::candidates::{CompilerDirs, Search};
use crate::hip::find::{self, Found};
use crate::hip::inventory::{self, Entry};
use crate::hip::own_overlay;
use crate::hip::root::Hip;
use crate::hip::version::Version;
use crate::hip::wanted::Wanted;

/// The parts that are named. Detection finds the rest.
#[derive(Clone)]
pub struct Request {
    pub rocm: Option<Sourced>,
    pub hip: Option<Sourced>,
    pub cuda: Option<Sourced>,
    /// The overlay that holds the running program.
    pub own_overlay: Option<Path>,
}

/// Each part is a `Result` of its own: a link needs no headers, and `hipconfig --path` no CUDA.
pub struct Install {
    pub request: Request,
    /// The ROCm root that was named or discovered.
    pub rocm: Option<Sourced>,
    pub hip: Result<Hip>,
    pub cuda: Result<Toolkit>,
    pub rejected: RejectedCandidates,
}

impl Request {
    /// The first that is set wins.
    pub fn read(machine: &dyn Machine, call: &Invocation) -> Self {
        let settings = machine.settings();
        let flag = |name: Name| {
            let arg = call.install_flag(name)?;
            Some(Sourced {
                path: machine.path(arg.value()),
                origin: Origin::Flag(name.bare(), arg.source().clone()),
            })
        };
        Self {
            rocm: flag(opt::rocm_path_EQ).or(settings.rocm_path.clone()),
            hip: flag(opt::hip_path_EQ).or(settings.hip_path.clone()),
            cuda: flag(opt::cuda_path_EQ).or(named_by_variable(machine)),
            own_overlay: own_overlay::find(machine),
        }
    }

    /// Every HIP that is named or can be found.
    pub fn hips(&self, machine: &dyn Machine) -> Vec<Entry> {
        let named = self.hip.iter().chain(&self.rocm).cloned().collect();
        inventory::all(&hip_search(machine), named)
    }

    /// Every toolkit that is named or can be found.
    pub fn toolkits(&self, machine: &dyn Machine) -> Vec<Toolkit> {
        let named = self.cuda.iter().chain(&machine.settings().cuda_home);
        self.cuda_search(machine).inventory(named.cloned())
    }

    fn cuda_search<'a>(&self, machine: &'a dyn Machine) -> search::Search<'a> {
        search::Search {
            machine,
            system_root: machine.settings().system_root(machine.os()),
            own_overlay: self.own_overlay.clone(),
        }
    }

    fn adopt_overlay(&mut self, machine: &dyn Machine, has_wanted_version: bool) {
        let Some(root) = &self.own_overlay else {
            return;
        };
        let is_superseded = |named: &mut Sourced| own_overlay::supersedes(machine, root, named);
        self.hip.take_if(is_superseded);
        self.rocm.take_if(is_superseded);
        if self.rocm.is_none() && !has_wanted_version {
            self.rocm = Some(Sourced::guess(root.clone(), Guess::OwnOverlay));
        }
    }

    fn apply_wanted_version(&mut self, machine: &dyn Machine, numbers: &[u64]) -> Result<()> {
        let wanted = Wanted {
            machine,
            numbers,
            inventory: &|| self.hips(machine),
        };
        wanted.check_named_roots(self.hip.iter().chain(&self.rocm))?;
        if self.hip.is_none() && self.rocm.is_none() {
            self.rocm = Some(wanted.newest_match()?);
        }
        Ok(())
    }
}

impl Install {
    /// Fails only when `HIPSHIM_VERSION` cannot be met.
    pub fn detect(machine: &dyn Machine, mut request: Request) -> Result<Self> {
        let wanted_version = machine.settings().wanted_version.clone()?;
        request.adopt_overlay(machine, wanted_version.is_some());
        if let Some(numbers) = &wanted_version {
            request.apply_wanted_version(machine, numbers)?;
        }

        let mut rejected = RejectedCandidates::default();
        let (named_hip, named_rocm) = (request.hip.as_ref(), request.rocm.as_ref());
        let Found { rocm, hip } =
            find::find(&hip_search(machine), named_hip, named_rocm, &mut rejected);
        let search = request.cuda_search(machine);
        let cuda = search.find(request.cuda.as_ref(), &mut rejected);
        Ok(Self {
            request,
            rocm,
            hip,
            cuda,
            rejected,
        })
    }

    /// The ROCm candidates, in the order in which they are tried.
    pub fn candidates(&self, machine: &dyn Machine) -> Vec<Sourced> {
        match &self.request.rocm {
            Some(named) => vec![named.clone()],
            None => hip_search(machine).candidates().collect(),
        }
    }

    /// The root to report as `ROCM_PATH`. HIP's stands in when only that is known.
    pub fn root(&self) -> Result<&Sourced> {
        match &self.rocm {
            Some(root) => Ok(root),
            None => Ok(&self.hip()?.root),
        }
    }

    pub fn hip(&self) -> Result<&Hip> {
        self.hip.as_ref().map_err(Clone::clone)
    }

    pub fn cuda(&self) -> Result<&Toolkit> {
        self.cuda.as_ref().map_err(Clone::clone)
    }

    pub fn version(&self) -> Option<&Version> {
        self.hip.as_ref().ok()?.version.as_ref()
    }
}

/// No clang has a part in it here.
fn hip_search(machine: &dyn Machine) -> Search<'_> {
    Search {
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

/// A note for whoever lacks AMD's compiler, if this machine has NVIDIA's.
pub fn suggestion(machine: &dyn Machine) -> Option<String> {
    let search = search::Search {
        machine,
        system_root: machine.settings().system_root(machine.os()),
        own_overlay: own_overlay::find(machine),
    };
    let found = search.find(
        named_by_variable(machine).as_ref(),
        &mut RejectedCandidates::default(),
    );
    let nvcc = found.ok()?.nvcc;
    let switch = machine.os().set_command(vars::HIP_PLATFORM, b"nvidia");
    Some(format!(
        "found '{nvcc}'; to build for NVIDIA's GPUs with it: {switch}"
    ))
}
