//! The GPUs that files are judged for, as the runtime would see them.

use bstr::BString;
use serde::Serialize;

use crate::base::json::as_text;

use crate::base::{Diagnostic, Result};
use crate::gpu::device::Device;
use crate::gpu::target::Target;
use crate::machine::real::RealMachine;
use crate::machine::{Machine, Probe, vars};
use crate::tools::toolchain::vendor::default_toolchain;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Gpu {
    /// The target that the runtime sees. A feature whose state is not known is left out.
    #[serde(serialize_with = "as_text")]
    pub target: Target,
    /// The real hardware, whatever `HSA_OVERRIDE_GFX_VERSION` says.
    #[serde(serialize_with = "as_text")]
    pub hardware: Target,
}

/// The GPUs that `--gpu` names, or else this machine's GPUs.
pub(super) fn choose(
    machine: &dyn Machine,
    probe: &dyn Probe,
    named: &[String],
) -> Result<Vec<Gpu>> {
    let devices = if named.is_empty() {
        installed(probe)?
    } else {
        let device = |id: &String| parse(id).map(Device::of);
        named.iter().map(device).collect::<Result<_>>()?
    };
    let wants_xnack = machine.settings().wants_xnack;

    let mut gpus = Vec::new();
    for device in devices {
        let pretended = device.pretended(machine);
        let gpu = Gpu::new(&with_sramecc(&device), pretended.as_ref(), wants_xnack);
        if !gpus.contains(&gpu) {
            gpus.push(gpu);
        }
    }
    if named.is_empty() {
        gpus.sort_by(|first, second| first.hardware.cmp(&second.hardware));
    }
    Ok(gpus)
}

fn with_sramecc(device: &Device) -> Target {
    let mut target = device.hardware.clone();
    if let Some(is_on) = device.has_sramecc_on.filter(|_| target.known().is_some()) {
        target
            .features
            .push(if is_on { "sramecc+" } else { "sramecc-" }.to_owned());
    }
    target
}

/// This machine's real AMD GPUs. Discovery runs without `HSA_OVERRIDE_GFX_VERSION` and `HIP_PLATFORM`.
fn installed(probe: &dyn Probe) -> Result<Vec<Device>> {
    let hidden = [vars::HSA_OVERRIDE_GFX_VERSION, vars::HIP_PLATFORM];
    let unset = hidden.map(|name| (name.into(), BString::default()));
    let machine = &RealMachine::new().with_variables(&unset);
    let found = default_toolchain(machine)?.gpus(probe);
    found.map_err(|error| error.fix("name them with --gpu"))
}

pub(super) fn parse(id: &str) -> Result<Target> {
    let target = Target::new(id);
    let refuse = |cause: &str| {
        let error = Diagnostic::new(format!("--gpu is '{}', {cause}", id.escape_debug()));
        Err(error.fix("name a GPU as rocminfo does, such as gfx1100 or gfx90a:sramecc+:xnack-"))
    };
    if !target.is_well_formed() {
        return refuse("which is no GPU's name");
    }
    if target.is_generic() {
        return refuse("which stands for several GPUs");
    }
    if target
        .features
        .iter()
        .any(|it| target.features.contains(&opposite(it)))
    {
        return refuse("which has a feature both on and off");
    }
    if let Some(feature) = target.features.iter().find(|it| !supports(&target, it)) {
        return refuse(&format!(
            "but {} has no {}",
            target.processor,
            name_of(feature)
        ));
    }
    Ok(target)
}

impl Gpu {
    pub(super) fn new(hardware: &Target, pretended: Option<&Target>, wants_xnack: bool) -> Self {
        let mut features = hardware.features.clone();
        // The driver leaves xnack off unless it is asked for.
        let is_stated = features.iter().any(|feature| name_of(feature) == "xnack");
        if !is_stated && !hardware.replays_by_default() {
            features.push(if wants_xnack { "xnack+" } else { "xnack-" }.to_owned());
        }
        let seen_as = |processor: &str| {
            let mut target = Target::new(processor);
            let is_known = target.known().is_some();
            let candidates = if is_known {
                &features
            } else {
                &hardware.features
            };
            let supported = candidates.iter().filter(|it| supports(&target, it));
            target.features = supported.cloned().collect();
            target
        };
        Self {
            target: seen_as(&pretended.unwrap_or(hardware).processor),
            hardware: seen_as(&hardware.processor),
        }
    }

    pub(crate) fn is_overridden(&self) -> bool {
        self.target.processor != self.hardware.processor
    }
}

/// A processor that is newer than our table is taken to have every feature.
pub(super) fn supports(target: &Target, feature: &str) -> bool {
    target
        .known()
        .is_none_or(|it| it.features.contains(&name_of(feature)))
}

/// `xnack` for `xnack+`.
pub(super) fn name_of(feature: &str) -> &str {
    feature.trim_end_matches(['+', '-'])
}

/// `xnack-` for `xnack+`.
pub(super) fn opposite(feature: &str) -> String {
    let sign = if feature.ends_with('+') { '-' } else { '+' };
    format!("{}{sign}", name_of(feature))
}
