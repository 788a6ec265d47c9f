//! The facts that cost a process or a long read.

use super::host_compiler::HostCompiler;
use super::link_inputs::{self, RdcObject};
use super::options;
use super::targets::Targets;
use crate::backend::compiler_cache::Cache;
use crate::backend::nvidia::detected::Nvidia;
use crate::base::Result;
use crate::clang::summary::Phase;
use crate::cmdline::Query;
use crate::machine::Probe;

/// The caches would not hash a plain `-D`.
const DIGEST_OPTION: &str = "-Xcompiler=-DHIPSHIM_DIGEST=";

/// Each is an error only once the plan is made.
pub struct ProbedFacts {
    pub targets: Result<Targets>,
    pub rdc_objects: Vec<RdcObject>,
    /// An error if nvcc would refuse it.
    pub host: Result<Option<HostCompiler>>,
    pub cache: Result<Option<Cache>>,
}

impl ProbedFacts {
    pub fn gather(nvidia: &Nvidia, probe: &dyn Probe) -> Self {
        let (machine, call, install) = nvidia.unpack();
        let rdc_objects = if call.phase == Phase::Link {
            link_inputs::read(nvidia)
        } else {
            Vec::new()
        };
        Self {
            targets: targets(nvidia, probe, &rdc_objects),
            rdc_objects,
            cache: match install.cuda() {
                Ok(cuda) if call.compiles() => Cache::find(
                    machine,
                    probe,
                    &cuda.nvcc,
                    call.phase,
                    &call.args,
                    DIGEST_OPTION,
                ),
                _ => Ok(None),
            },
            host: checked_host(nvidia, probe),
        }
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
        link_inputs::check(rdc_objects, &targets)?;
    }
    Ok(targets)
}

fn checked_host(nvidia: &Nvidia, probe: &dyn Probe) -> Result<Option<HostCompiler>> {
    let (machine, call, install) = nvidia.unpack();
    if !call.compiles_cuda() {
        return Ok(None);
    }
    let cuda = install.cuda()?;
    // nvcc says in one line that it has none, and on Windows it has other ways to find one.
    let Ok(host) = HostCompiler::find(machine, call, cuda) else {
        return Ok(None);
    };
    if !call.args.has(options::allow_unsupported_compiler) {
        host.check(machine, probe, cuda)?;
    }
    Ok(Some(host))
}
