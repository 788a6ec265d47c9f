//! Whether this machine's GPUs have error correction on. A build has no need to know.

use crate::backend::amd::gpu::discovery::{PROPERTIES_READ_LIMIT, property};
use crate::base::machine::Machine;
use crate::gpu::processor::Processor;
use crate::gpu::target::Target;

/// The bit of a node's capabilities from which the runtime takes it.
const SRAMECC_BIT: u32 = 1 << 26;

/// The target once for each such GPU, with its state. As it is, if the kernel does not say.
pub fn with_sramecc(machine: &dyn Machine, gpu: Target) -> Vec<Target> {
    let processor = Processor::named(&gpu.processor);
    if !processor.is_some_and(|it| it.features.contains(&"sramecc")) {
        return vec![gpu];
    }
    let nodes = machine
        .settings()
        .system_root(machine.os())
        .join("sys/class/kfd/kfd/topology/nodes");
    let of_node = |name| {
        let file = nodes.join(name).join("properties");
        with_state_in(&machine.read_start(&file, PROPERTIES_READ_LIMIT)?, &gpu)
    };
    let found: Vec<Target> = machine
        .sorted_list(&nodes)
        .into_iter()
        .filter_map(of_node)
        .collect();
    if found.is_empty() { vec![gpu] } else { found }
}

fn with_state_in(properties: &[u8], gpu: &Target) -> Option<Target> {
    let version = property(properties, "gfx_target_version ");
    let capabilities = property(properties, "capability ");
    let node = Target::from_version([version / 10_000, version / 100 % 100, version % 100]);
    if node != *gpu || capabilities == 0 {
        return None;
    }
    let sign = if capabilities & SRAMECC_BIT != 0 {
        '+'
    } else {
        '-'
    };
    Some(Target::new(&format!("{gpu}:sramecc{sign}")))
}
