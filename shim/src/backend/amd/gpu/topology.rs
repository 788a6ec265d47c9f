//! The GPUs that Linux's KFD driver lists.

use bstr::{BString, ByteSlice};

use crate::base::{Path, text};
use crate::gpu::device::Device;
use crate::gpu::target::Target;
use crate::machine::Machine;

const NODES: &str = "sys/class/kfd/kfd/topology/nodes";
const PROPERTIES_READ_LIMIT: usize = 8192;

/// The bit of a node's capabilities from which the runtime takes the state of error correction.
const SRAMECC_BIT: u32 = 1 << 26;

/// What the kernel says.
pub(super) enum Topology {
    Gpus(Vec<Device>),
    /// The kernel lists a GPU, but is too old to name it.
    UnnamedGpu,
    /// Under WSL and on Windows.
    Unavailable,
}

pub(super) fn read(machine: &dyn Machine) -> Topology {
    if machine.os().is_windows() {
        return Topology::Unavailable;
    }
    // `--sysroot` describes the target system, but the GPUs are this machine's.
    let root = machine.settings().system_root(machine.os());
    let nodes = root.join(NODES);
    let names = machine.sorted_list(&nodes);
    if names.is_empty() && machine.exists(&root.join("dev/dxg")) {
        return Topology::Unavailable;
    }

    let mut devices = Vec::new();
    for name in names {
        let file = nodes.join(&name).join("properties");
        // A container may be denied the GPUs that it was not given.
        let Some(properties) = machine.read_start(&file, PROPERTIES_READ_LIMIT) else {
            continue;
        };
        let version = property(&properties, "gfx_target_version ");
        let capabilities = property(&properties, "capability ");
        if version > 0 {
            let parts = [version / 10_000, version / 100 % 100, version % 100];
            devices.push(Device {
                hardware: Target::from_version(parts),
                node: text::parse(&name),
                has_sramecc_on: (capabilities != 0).then_some(capabilities & SRAMECC_BIT != 0),
            });
        } else if property(&properties, "simd_count ") > 0 {
            return Topology::UnnamedGpu;
        }
    }
    Topology::Gpus(devices)
}

/// `/dev/kfd`, and the render node of each GPU. Empty where the KFD driver is not in use.
pub(crate) fn device_files(machine: &dyn Machine) -> Vec<Path> {
    let root = machine.settings().system_root(machine.os());
    let nodes = root.join(NODES);
    let render_file = |name: &BString| {
        let file = nodes.join(name).join("properties");
        let properties = machine.read_start(&file, PROPERTIES_READ_LIMIT)?;
        let minor = property(&properties, "drm_render_minor ");
        (minor > 0).then(|| root.join(format!("dev/dri/renderD{minor}")))
    };
    let names = machine.sorted_list(&nodes);
    let driver = (!names.is_empty()).then(|| root.join("dev/kfd"));
    let render_files = names.iter().filter_map(render_file);
    driver.into_iter().chain(render_files).collect()
}

/// Zero for a property that is missing.
fn property(properties: &[u8], key: &str) -> u32 {
    let value = |line: &[u8]| text::parse(line.strip_prefix(key.as_bytes())?.trim_ascii());
    properties.lines().find_map(value).unwrap_or(0)
}
