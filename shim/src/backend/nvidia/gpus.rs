//! The GPUs of this machine, and the targets that serve them.

use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};

use super::toolkit::Toolkit;
use crate::base::{Diagnostic, Result, text};
use crate::machine::probe::Answer;
use crate::machine::{Machine, Probe, vars};

/// One of these files exists where a driver is loaded: on plain Linux, WSL and Tegra respectively.
const DEVICE_FILES: [&str; 3] = ["dev/nvidiactl", "dev/dxg", "dev/nvmap"];

/// What nvcc runs for its own `native`. It starts the driver, which is slow.
const NVCCS_QUERY: &str = "bin/__nvcc_device_query";

/// A compute capability: 90 for `sm_90`.
pub(super) type Capability = u32;

pub(super) fn has_driver(machine: &dyn Machine) -> bool {
    let root = machine.settings().system_root(machine.os());
    DEVICE_FILES.iter().any(|it| machine.exists(&root.join(it)))
}

/// The compute capability of each GPU. Old drivers and Tegra have no `nvidia-smi` that reports it.
fn listed(machine: &dyn Machine, probe: &dyn Probe, cuda: Option<&Toolkit>) -> Vec<Capability> {
    let question = ["--query-gpu=compute_cap", "--format=csv,noheader"].map(BString::from);
    let tool = machine.find_program(b"nvidia-smi");
    let by_tool = tool.map_or(Vec::new(), |it| capabilities_in(probe.ask(&it, &question)));
    let Some(cuda) = cuda.filter(|_| by_tool.is_empty() && has_driver(machine)) else {
        return by_tool;
    };
    capabilities_in(probe.ask(&cuda.root.path.join(NVCCS_QUERY), &[]))
}

/// `nvidia-smi` prints `9.0` on each line, and nvcc's query prints `90` between commas. The exit
/// status is ignored: one faulty GPU makes `nvidia-smi` fail, though it lists the others.
fn capabilities_in(answer: Option<Answer>) -> Vec<Capability> {
    let printed = answer.map(|it| it.stdout);
    let digits = printed.unwrap_or_default().replace(".", "");
    let fields = digits.split(|byte| b",\n".contains(byte));
    fields
        .filter_map(|it| text::parse(it.trim_ascii()))
        .collect()
}

/// The distinct GPUs, as in `sm_90`, including any that `CUDA_VISIBLE_DEVICES` hides.
pub(crate) fn names(
    machine: &dyn Machine,
    probe: &dyn Probe,
    cuda: Option<&Toolkit>,
) -> Vec<String> {
    let kinds = BTreeSet::from_iter(listed(machine, probe, cuda));
    kinds.iter().map(|it| format!("sm_{it}")).collect()
}

/// Fails if no GPU is visible. CUDA numbers GPUs in its own order, so we cannot tell which ones
/// `CUDA_VISIBLE_DEVICES` hides: if it shows any, all count.
pub(super) fn visible(
    machine: &dyn Machine,
    probe: &dyn Probe,
    cuda: &Toolkit,
) -> Result<BTreeSet<Capability>> {
    let gpus = listed(machine, probe, Some(cuda));
    let error =
        Diagnostic::new("the target is 'native', but no NVIDIA GPU was found on this machine")
            .fix("name the GPU, as in --offload-arch=sm_90");
    if gpus.is_empty() {
        return Err(error);
    }
    match &machine.settings().cuda_visible_devices {
        Some(list) if !shows_any(list, gpus.len()) => {
            Err(error.note(format!("{}='{list}' hides all", vars::CUDA_VISIBLE_DEVICES)))
        }
        _ => Ok(gpus.into_iter().collect()),
    }
}

/// CUDA stops reading the list at the first entry that names no GPU.
fn shows_any(list: &[u8], count: usize) -> bool {
    let first = list.split_str(",").next().unwrap_or_default().trim_ascii();
    let is_index = text::parse::<usize>(first).is_some_and(|it| it < count);
    is_index || first.starts_with(b"GPU-") || first.starts_with(b"MIG-")
}

/// A target for each GPU: machine code, or PTX for a GPU newer than the toolkit. A GPU that is too
/// old for the toolkit gives an error.
pub(super) fn targets_for(
    gpus: &BTreeSet<Capability>,
    probe: &dyn Probe,
    cuda: &Toolkit,
) -> Vec<Result<String>> {
    let known = cuda.capabilities(probe);
    let target_for = |gpu: &Capability| match known.range(..=gpu).next_back() {
        Some(older) if older != gpu => Ok(format!("compute_{older}")),
        None if !known.is_empty() => {
            let message = format!("{} cannot build for this machine's sm_{gpu}", cuda.title());
            let fix = "use an older CUDA, or name another GPU, as in --offload-arch=sm_90";
            Err(Diagnostic::new(message).fix(fix))
        }
        _ => Ok(format!("sm_{gpu}")),
    };
    gpus.iter().map(target_for).collect()
}

/// What `native` stands for.
pub(crate) fn native(
    machine: &dyn Machine,
    probe: &dyn Probe,
    cuda: &Toolkit,
) -> Result<Vec<String>> {
    let gpus = visible(machine, probe, cuda)?;
    targets_for(&gpus, probe, cuda).into_iter().collect()
}
