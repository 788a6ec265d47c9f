//! The GPUs of this machine.

use bstr::ByteSlice;

use super::target::Target;
use crate::backend::amd::install::Install;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::base::text;

const TOOLS: [&str; 2] = ["offload-arch", "amdgpu-arch"];
const PROPERTIES_READ_LIMIT: usize = 8192;

/// The distinct GPUs, sorted. Starts a process only where the kernel cannot tell.
pub fn gpus(machine: &dyn Machine, probe: &dyn Probe, install: &Install) -> Vec<Target> {
    let mut targets = from_kernel(machine).unwrap_or_else(|| from_tool(machine, probe, install));
    // The runtime then takes every GPU for that one, and loads only code built for it.
    if let Some(pretended) = machine.settings().gfx_override
        && !targets.is_empty()
    {
        return vec![Target::from_version(pretended)];
    }
    targets.sort();
    targets.dedup();
    targets
}

/// `None` when there may be a GPU that the KFD topology does not name.
fn from_kernel(machine: &dyn Machine) -> Option<Vec<Target>> {
    if machine.os().is_windows() {
        return None;
    }
    // `--sysroot` describes the target system, but the GPUs are this machine's.
    let sysroot = machine.settings().sysroot.clone();
    let root = sysroot.unwrap_or_else(|| machine.path("/"));
    let nodes = root.join("sys/class/kfd/kfd/topology/nodes");
    let names = machine.list(&nodes);
    if names.is_empty() {
        let is_wsl = machine.exists(&root.join("dev/dxg"));
        return (!is_wsl).then(Vec::new);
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
            // A GPU, under a kernel too old to name it.
            return None;
        }
    }
    Some(targets)
}

/// Zero for a property that is missing.
fn property(properties: &[u8], key: &str) -> u32 {
    let value = |line: &[u8]| text::parse(line.strip_prefix(key.as_bytes())?.trim_ascii());
    properties.lines().find_map(value).unwrap_or(0)
}

fn from_tool(machine: &dyn Machine, probe: &dyn Probe, install: &Install) -> Vec<Target> {
    let answer = find_tool(machine, install).and_then(|tool| probe.ask(&tool, &[]));
    let Some(answer) = answer.filter(|answer| answer.success) else {
        return Vec::new();
    };
    // `offload-arch` lists other vendors' GPUs too.
    let is_amd_gpu = |target: &Target| target.generation().is_some_and(|it| it > 0);
    let output = answer.stdout.to_str_lossy();
    let targets = output.split_whitespace().map(Target::new);
    targets.filter(is_amd_gpu).collect()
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
