//! The GPUs of this machine.

use bstr::ByteSlice;

use super::topology::{self, Topology};
use crate::backend::amd::install::Install;
use crate::base::{Diagnostic, Path, Result};
use crate::gpu::device::Device;
use crate::gpu::target::Target;
use crate::machine::{Machine, Probe};

const TOOLS: [&str; 2] = ["offload-arch", "amdgpu-arch"];

/// What the tools print when the runtime has no device, or when Windows has no AMD driver.
const SIGNS_OF_NO_GPU: [&str; 2] = ["Failed to get device count", "Failed to load amdhip64"];

/// The distinct GPUs as the runtime sees them, sorted. Fails if a GPU may have been missed.
pub(crate) fn search(
    machine: &dyn Machine,
    probe: &dyn Probe,
    install: &Install,
) -> Result<Vec<Target>> {
    let seen_as = |device: Device| device.seen_as(machine);
    let devices = devices(machine, probe, install)?;
    let mut targets: Vec<Target> = devices.into_iter().map(seen_as).collect();
    targets.sort();
    targets.dedup();
    Ok(targets)
}

/// Starts a process only where the kernel cannot tell.
pub(crate) fn devices(
    machine: &dyn Machine,
    probe: &dyn Probe,
    install: &Install,
) -> Result<Vec<Device>> {
    let ask = || from_tools(machine, probe, install);
    let targets = match topology::read(machine) {
        Topology::Gpus(devices) => return Ok(devices),
        Topology::Unavailable => {
            ask()?.ok_or_else(|| cannot_tell("no driver lists them, and no tool answers"))?
        }
        Topology::UnnamedGpu => {
            let named = ask()?.filter(|targets| !targets.is_empty());
            named.ok_or_else(|| cannot_tell("the kernel lists one, but no tool names it"))?
        }
    };
    Ok(targets.into_iter().map(Device::of).collect())
}

/// `None` if no tool gives an answer.
fn from_tools(
    machine: &dyn Machine,
    probe: &dyn Probe,
    install: &Install,
) -> Result<Option<Vec<Target>>> {
    let tool = find_tool(machine, install);
    let by_clang = tool.map_or(Ok(None), |tool| ask_clangs_tool(machine, probe, &tool));
    if let Ok(Some(_)) = by_clang {
        return by_clang;
    }
    ask_rocminfo(machine, probe, install).map_or(by_clang, |targets| Ok(Some(targets)))
}

fn ask_clangs_tool(
    machine: &dyn Machine,
    probe: &dyn Probe,
    tool: &Path,
) -> Result<Option<Vec<Target>>> {
    let Some(answer) = probe.ask(tool, &[]) else {
        return Err(cannot_tell(&format!(
            "'{tool}' does not start, or does not end"
        )));
    };
    let finds_no_gpu = SIGNS_OF_NO_GPU
        .iter()
        .any(|sign| answer.stderr.contains_str(sign));
    if !answer.success && !finds_no_gpu {
        let first_line = answer.stderr.lines().next();
        let reason = first_line.map(|line| format!("it says: {}", line.as_bstr()));
        return Err(cannot_tell(&format!("'{tool}' fails")).notes(reason));
    }
    let targets = amd_gpus(answer.stdout.to_str_lossy().split_whitespace());
    // On Linux, the tools of clang 22 and 23 read only the kernel's topology, and print nothing without it.
    let has_looked = finds_no_gpu || machine.os().is_windows() || !targets.is_empty();
    Ok(has_looked.then_some(targets))
}

/// `rocminfo` asks the runtime, and so works under WSL.
fn ask_rocminfo(
    machine: &dyn Machine,
    probe: &dyn Probe,
    install: &Install,
) -> Option<Vec<Target>> {
    let tool =
        in_root(machine, install, "rocminfo").or_else(|| machine.find_program(b"rocminfo"))?;
    let answer = probe.ask(&tool, &[]).filter(|answer| answer.success)?;
    let report = answer.stdout.to_str_lossy();
    let agents = report
        .lines()
        .filter_map(|line| line.trim().strip_prefix("Name:"));
    Some(amd_gpus(agents.map(str::trim)))
}

/// The tools list CPUs and other vendors' GPUs too.
fn amd_gpus<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Target> {
    let is_amdgpu = |target: &Target| target.generation().is_some_and(|it| it > 0);
    names.map(Target::new).filter(is_amdgpu).collect()
}

fn cannot_tell(cause: &str) -> Diagnostic {
    Diagnostic::new(format!("cannot tell this machine's GPUs: {cause}"))
        .fix("name them with --offload-arch or HCC_AMDGPU_TARGET")
}

fn find_tool(machine: &dyn Machine, install: &Install) -> Option<Path> {
    let beside_clang = |name: &str| install.clang.as_ref().ok()?.tool(machine, name);
    let found = TOOLS.into_iter().find_map(beside_clang);
    found.or_else(|| {
        TOOLS
            .iter()
            .find_map(|name| in_root(machine, install, name))
    })
}

fn in_root(machine: &dyn Machine, install: &Install, name: &str) -> Option<Path> {
    let programs = install.root().ok()?.path.join("bin");
    let tool = programs.join(machine.os().program(name));
    machine.is_program(&tool).then_some(tool)
}
