//! Whether HIP's headers can be used with a CUDA toolkit.
//!
//! HIP's version does not settle it: some releases after the first to support CUDA 13 are reported
//! to lack that support. So the header is searched for a version check such as `13000`, which
//! guards the API that this CUDA release removed.

use bstr::ByteSlice;

use super::install::{Install, hips, toolkits};
use super::toolkit::Toolkit;
use crate::base::{Diagnostic, Result};
use crate::hip::root::Hip;
use crate::machine::{Machine, vars};

/// Relative to an include directory.
const NVIDIA_HEADER: &str = "hip/nvidia_detail/nvidia_hip_runtime_api.h";
const READ_LIMIT: usize = 1 << 20;

/// The CUDA releases that removed something that HIP's headers used.
const BREAKING_MAJORS: [u32; 2] = [12, 13];

/// From this release on, HIP is known to guard for CUDA 12, so its header need not be read.
const FIRST_SURE_OF_CUDA_12: (u32, u32) = (5, 7);

const NEWER_HEADERS: &str = "newer headers are in AMD's package hip-runtime-nvidia, and in \
                             projects/hip and projects/hipother of github.com/ROCm/rocm-systems";

pub(crate) fn has_nvidia_part(machine: &dyn Machine, hip: &Hip) -> bool {
    machine.is_file(&hip.include_dir().join(NVIDIA_HEADER))
}

/// Fails unless the chosen HIP has NVIDIA's part.
pub(crate) fn require_nvidia_part(machine: &dyn Machine, install: &Install) -> Result<()> {
    let hip = install.hip()?;
    if has_nvidia_part(machine, hip) {
        return Ok(());
    }
    let message = format!("{} in {} has no headers for NVIDIA", title(hip), hip.root);
    let other = other_hip(machine, install, |it| has_nvidia_part(machine, it));
    let fix = "install them (AMD's package is hip-runtime-nvidia), or name a HIP that has them \
               with HIP_PATH";
    Err(Diagnostic::new(message)
        .note(format!("looked for include/{NVIDIA_HEADER}"))
        .fix(other.unwrap_or(fix.to_owned())))
}

/// Fails when the headers were written before the toolkit's release.
pub(crate) fn require_new_enough(machine: &dyn Machine, install: &Install) -> Result<()> {
    let (hip, cuda) = (install.hip()?, install.cuda()?);
    if knows(machine, hip, cuda) {
        return Ok(());
    }
    let message = format!(
        "the headers of {} are too old for {}",
        title(hip),
        cuda.title()
    );
    let fits = |it: &Hip| has_nvidia_part(machine, it) && knows(machine, it, cuda);
    let fix = other_hip(machine, install, fits).or_else(|| other_toolkit(machine, install, hip));
    let general = "name a newer HIP with HIP_PATH, or an older CUDA with CUDA_PATH";
    Err(Diagnostic::new(message)
        .note(format!("HIP is {}", hip.root))
        .note(format!("CUDA is {}", cuda.root))
        .note(NEWER_HEADERS)
        .note("with HIPSHIM_MISMATCH=ignore, they are tried all the same")
        .fix(fix.unwrap_or(general.to_owned())))
}

fn knows(machine: &dyn Machine, hip: &Hip, cuda: &Toolkit) -> bool {
    let Some(release) = cuda.release else {
        return true;
    };
    let Some(major) = BREAKING_MAJORS.into_iter().rfind(|it| *it <= release.major) else {
        return true;
    };
    let is_recent = hip
        .version
        .iter()
        .any(|it| it.release() >= FIRST_SURE_OF_CUDA_12);
    if major == 12 && is_recent {
        return true;
    }
    let header = machine.read_start(&hip.include_dir().join(NVIDIA_HEADER), READ_LIMIT);
    header.is_none_or(|text| text.contains_str(format!("{major}000")))
}

fn other_hip(
    machine: &dyn Machine,
    install: &Install,
    fits: impl Fn(&Hip) -> bool,
) -> Option<String> {
    let entries = hips(machine, &install.request);
    let hip = entries
        .iter()
        .map(|entry| &entry.hip)
        .find(|hip| fits(hip))?;
    let command = machine
        .os()
        .set_command(vars::HIP_PATH, hip.root.path.text());
    Some(format!("use {}: {command}", title(hip)))
}

fn other_toolkit(machine: &dyn Machine, install: &Install, hip: &Hip) -> Option<String> {
    let toolkits = toolkits(machine, &install.request);
    let fits = |it: &&Toolkit| it.release.is_some() && knows(machine, hip, it);
    let cuda = toolkits.iter().find(fits)?;
    let command = machine
        .os()
        .set_command(vars::CUDA_PATH, cuda.root.path.text());
    Some(format!("use {}: {command}", cuda.title()))
}

fn title(hip: &Hip) -> String {
    match &hip.version {
        Some(version) => format!("HIP {}.{}", version.major, version.minor),
        None => "HIP".to_owned(),
    }
}
