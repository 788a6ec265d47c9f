//! The GPUs of this machine.

use bstr::ByteSlice;

use super::target::Target;
use crate::backend::amd::install::Install;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::{text, vars};

/// The distinct GPUs, sorted. Starts a process only where the kernel cannot tell.
pub fn gpus(machine: &dyn Machine, install: &Install) -> Vec<Target> {
    // `--sysroot` describes the target system, but the GPUs are this machine's.
    let root = machine
        .path_variable(vars::HIPSHIM_SYSROOT)
        .map_or_else(|| machine.path("/"), |root| root.path);
    let known = if machine.os().is_windows() {
        None
    } else {
        from_kernel(machine, &root)
    };
    let mut targets = known.unwrap_or_else(|| from_tool(machine, install));
    // The runtime then takes every GPU for that one, and loads only code built for it.
    if let Some(pretended) = overridden(machine).filter(|_| !targets.is_empty()) {
        return vec![pretended];
    }
    targets.sort();
    targets.dedup();
    targets
}

/// `None` when there may be a GPU that the KFD topology does not name.
fn from_kernel(machine: &dyn Machine, root: &Path) -> Option<Vec<Target>> {
    let nodes = root.join("sys/class/kfd/kfd/topology/nodes");
    let names = machine.list(&nodes);
    if names.is_empty() {
        let is_wsl = machine.kind(&root.join("dev/dxg")).is_some();
        return (!is_wsl).then(Vec::new);
    }
    let mut targets = Vec::new();
    for name in names {
        // A container may be denied the GPUs that it was not given.
        let Some(properties) = machine.read_start(&nodes.join(name).join("properties"), 8192)
        else {
            continue;
        };
        let property = |key: &str| -> Option<u32> {
            properties
                .lines()
                .find_map(|line| text::parse(line.strip_prefix(key.as_bytes())?.trim_ascii()))
        };
        match property("gfx_target_version ").unwrap_or(0) {
            0 if property("simd_count ").unwrap_or(0) > 0 => return None,
            0 => {}
            version => targets.push(Target::from_version(
                version / 10_000,
                version / 100 % 100,
                version % 100,
            )),
        }
    }
    Some(targets)
}

fn from_tool(machine: &dyn Machine, install: &Install) -> Vec<Target> {
    const TOOLS: [&str; 2] = ["offload-arch", "amdgpu-arch"];
    let beside_clang = TOOLS
        .iter()
        .filter_map(|name| install.clang.as_ref().ok()?.tool(machine, name));
    let in_root = TOOLS.iter().filter_map(|name| {
        Some(
            install
                .root()
                .ok()?
                .path
                .join("bin")
                .join(machine.os().program(name)),
        )
    });
    let tool = beside_clang
        .chain(in_root)
        .find(|path| machine.is_program(path));
    let answer = tool
        .and_then(|tool| machine.ask(&tool, &[]))
        .filter(|answer| answer.success);
    let output = answer
        .map(|answer| answer.stdout.to_string())
        .unwrap_or_default();
    // `offload-arch` lists other vendors' GPUs too.
    output
        .split_whitespace()
        .map(Target::new)
        .filter(|it| it.generation().is_some_and(|generation| generation > 0))
        .collect()
}

fn overridden(machine: &dyn Machine) -> Option<Target> {
    let numbers: Option<Vec<u32>> = machine
        .variable(vars::HSA_OVERRIDE_GFX_VERSION)?
        .split_str(".")
        .map(text::parse)
        .collect();
    let [major, minor, stepping] = numbers?[..] else {
        return None;
    };
    Some(Target::from_version(major, minor, stepping))
}
