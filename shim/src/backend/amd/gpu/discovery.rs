//! The GPUs of this machine.

use bstr::ByteSlice;

use crate::backend::amd::install::Install;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::base::text;
use crate::gpu::target::Target;

const TOOLS: [&str; 2] = ["offload-arch", "amdgpu-arch"];
pub const PROPERTIES_READ_LIMIT: usize = 8192;

/// What the tools print when the runtime has no device, or when Windows has no AMD driver.
const SIGNS_OF_NO_GPU: [&str; 2] = ["Failed to get device count", "Failed to load amdhip64"];

/// What the kernel says.
enum Topology {
    Gpus(Vec<Target>),
    /// It has a GPU, but is too old to name it.
    UnnamedGpu,
    /// Under WSL and on Windows.
    Unavailable,
}

/// The distinct GPUs, sorted. None if they cannot be told.
pub fn gpus(machine: &dyn Machine, probe: &dyn Probe, install: &Install) -> Vec<Target> {
    search(machine, probe, install).unwrap_or_default()
}

/// Starts a process only where the kernel cannot tell. Fails if a GPU may have been missed.
pub fn search(machine: &dyn Machine, probe: &dyn Probe, install: &Install) -> Result<Vec<Target>> {
    let mut targets = match from_kernel(machine) {
        Topology::Gpus(targets) => targets,
        Topology::Unavailable => from_tool(machine, probe, install)?,
        Topology::UnnamedGpu => {
            let targets = from_tool(machine, probe, install)?;
            if targets.is_empty() {
                return Err(cannot_tell("the kernel lists one, but no tool names it"));
            }
            targets
        }
    };
    // The runtime then takes every GPU for that one, and loads only code built for it.
    if let Some(pretended) = machine.settings().gfx_override
        && !targets.is_empty()
    {
        return Ok(vec![Target::from_version(pretended)]);
    }
    targets.sort();
    targets.dedup();
    Ok(targets)
}

fn from_kernel(machine: &dyn Machine) -> Topology {
    if machine.os().is_windows() {
        return Topology::Unavailable;
    }
    // `--sysroot` describes the target system, but the GPUs are this machine's.
    let root = machine.settings().system_root(machine.os());
    let nodes = root.join("sys/class/kfd/kfd/topology/nodes");
    let names = machine.list(&nodes);
    if names.is_empty() && machine.exists(&root.join("dev/dxg")) {
        return Topology::Unavailable;
    }

    let mut targets = Vec::new();
    for name in names {
        let file = nodes.join(name).join("properties");
        // A container may be denied the GPUs that it was not given.
        let Some(properties) = machine.read_start(&file, PROPERTIES_READ_LIMIT) else {
            continue;
        };
        let version = property(&properties, "gfx_target_version ");
        if version > 0 {
            let parts = [version / 10_000, version / 100 % 100, version % 100];
            targets.push(Target::from_version(parts));
        } else if property(&properties, "simd_count ") > 0 {
            return Topology::UnnamedGpu;
        }
    }
    Topology::Gpus(targets)
}

/// Zero for a property that is missing.
pub fn property(properties: &[u8], key: &str) -> u32 {
    let value = |line: &[u8]| text::parse(line.strip_prefix(key.as_bytes())?.trim_ascii());
    properties.lines().find_map(value).unwrap_or(0)
}

fn from_tool(machine: &dyn Machine, probe: &dyn Probe, install: &Install) -> Result<Vec<Target>> {
    let Some(tool) = find_tool(machine, install) else {
        return Ok(Vec::new());
    };
    let Some(answer) = probe.ask(&tool, &[]) else {
        return Err(cannot_tell(&format!(
            "'{tool}' does not start, or does not end"
        )));
    };
    let finds_no_gpu = SIGNS_OF_NO_GPU
        .iter()
        .any(|sign| answer.stderr.contains_str(sign));
    if !answer.success && !finds_no_gpu {
        let reason = answer
            .stderr
            .lines()
            .next()
            .map(|line| format!("it says: {}", line.as_bstr()));
        return Err(cannot_tell(&format!("'{tool}' fails")).notes(reason));
    }
    // `offload-arch` lists other vendors' GPUs too.
    let is_amd_gpu = |target: &Target| target.generation().is_some_and(|it| it > 0);
    let output = answer.stdout.to_str_lossy();
    let targets = output.split_whitespace().map(Target::new);
    Ok(targets.filter(is_amd_gpu).collect())
}

fn cannot_tell(cause: &str) -> Diagnostic {
    Diagnostic::new(format!("cannot tell this machine's GPUs: {cause}"))
        .fix("name them with --offload-arch or HCC_AMDGPU_TARGET")
}

fn find_tool(machine: &dyn Machine, install: &Install) -> Option<Path> {
    let beside_clang = |name: &str| install.clang.as_ref().ok()?.tool(machine, name);
    let in_root = |name: &str| {
        let programs = install.root().ok()?.path.join("bin");
        let tool = programs.join(machine.os().program(name));
        machine.is_program(&tool).then_some(tool)
    };
    let found = TOOLS.into_iter().find_map(beside_clang);
    found.or_else(|| TOOLS.into_iter().find_map(in_root))
}
