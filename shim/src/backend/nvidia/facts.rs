//! The facts that cost a process or a long read.

use super::host_compiler::HostCompiler;
use super::link_inputs::{self, RdcObject};
use super::targets::Targets;
use super::{headers, options};
use crate::backend::compiler_cache::Cache;
use crate::backend::nvidia::detected::Nvidia;
use crate::base::Result;
use crate::clang::opt;
use crate::cmdline::Query;
use crate::machine::Probe;

/// The option that carries our digest to a compiler cache. The caches would not hash a plain `-D`.
const DIGEST_OPTION: &str = "-Xcompiler=-DHIPSHIM_DIGEST=";

/// What planning may know beyond the command, the settings and the install.
pub(super) struct ProbedFacts {
    pub rdc_objects: Vec<RdcObject>,
    pub targets: Targets,
    /// Only where a HIP source is compiled.
    pub host: Option<HostCompiler>,
    pub cache: Option<Cache>,
}

impl ProbedFacts {
    pub(super) fn gather(nvidia: &Nvidia, probe: &dyn Probe) -> Result<Self> {
        let (machine, call, install) = nvidia.unpack();
        let nvcc = &install.cuda()?.nvcc;
        let rdc_objects = link_inputs::read(nvidia);
        let targets = targets(nvidia, probe, &rdc_objects)?;
        check_headers(nvidia)?;
        let host = checked_host(nvidia, probe)?;
        let cache = match call.compiles() {
            true => Cache::find(machine, probe, nvcc, call.phase, &call.args, DIGEST_OPTION)?,
            false => None,
        };
        Ok(Self {
            rdc_objects,
            targets,
            host,
            cache,
        })
    }
}

fn targets(nvidia: &Nvidia, probe: &dyn Probe, rdc_objects: &[RdcObject]) -> Result<Targets> {
    let (machine, call, install) = nvidia.unpack();
    let mut targets = Targets::of(nvidia, probe)?;
    if targets.is_default() {
        targets.adopt(link_inputs::targets_of(rdc_objects));
    }
    let has_use = call.compiles_cuda() || call.links_device_code();
    if let (true, Ok(root)) = (targets.is_default() && has_use, install.root()) {
        targets.adopt_list(machine, root)?;
    }
    if targets.is_default() && call.compiles_cuda() {
        targets.adopt_gpus(machine, probe, install.cuda()?);
    }
    if call.links_device_code() {
        link_inputs::check(machine, rdc_objects, &targets)?;
    }
    Ok(targets)
}

fn check_headers(nvidia: &Nvidia) -> Result<()> {
    let (machine, call, install) = nvidia.unpack();
    if !call.compiles_cuda() || call.args.has(opt::no_offload_inc) {
        return Ok(());
    }
    headers::require_nvidia_part(machine, install)?;
    if machine.settings().warns_of_mismatch.clone()? {
        headers::require_new_enough(machine, install)?;
    }
    Ok(())
}

/// The host compiler, if a HIP source is compiled. Fails if nvcc would refuse that compiler.
fn checked_host(nvidia: &Nvidia, probe: &dyn Probe) -> Result<Option<HostCompiler>> {
    let (machine, call, install) = nvidia.unpack();
    if !call.compiles_cuda() {
        return Ok(None);
    }
    let cuda = install.cuda()?;
    // A missing host compiler is left to nvcc, whose message is short. On Windows it has other ways
    // to find one.
    let Ok(host) = HostCompiler::find(machine, call, cuda) else {
        return Ok(None);
    };
    if !call.args.has(options::allow_unsupported_compiler) {
        host.check(machine, probe, cuda)?;
    }
    Ok(Some(host))
}
