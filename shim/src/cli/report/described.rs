//! What the reports ask of each backend.

use super::libraries::Libraries;
use super::parts::Parts;
use crate::backend::amd::Amd;
use crate::backend::interface::Backend;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::Nvidia;
use crate::base::machine::Machine;
use crate::base::origin::Origin;
use crate::base::probe::Probe;
use crate::base::rejected::RejectedCandidates;
use crate::clang::config::search::ConfigFile;
use crate::clang::summary::Phase;
use crate::cli::stages::{Detected, Planned};
use crate::cmdline::arg::Arg;
use crate::plan::vendor::Vendor;

/// A command and its install, as far as reports show them.
pub struct Outline<'a> {
    pub invoked_as: InvokedAs,
    pub phase: Phase,
    pub args: &'a [Arg],
    pub parts: Parts,
    pub rejected: &'a RejectedCandidates,
    pub config_files: &'a [ConfigFile],
}

pub trait Described: Backend + Sized {
    const VENDOR: Vendor;

    fn outline<'a>(machine: &dyn Machine, detected: &'a Detected<Self>) -> Outline<'a>;

    /// The GPUs' names and their origin, if device code is generated.
    fn targets(decisions: &Self::Decisions) -> Option<(Vec<String>, &Origin)>;

    fn libraries(
        machine: &dyn Machine,
        probe: &dyn Probe,
        detected: &Detected<Self>,
        planned: &Planned<Self>,
    ) -> Option<Libraries>;
}

impl Described for Amd {
    const VENDOR: Vendor = Vendor::Amd;

    fn outline<'a>(machine: &dyn Machine, Detected { call, install }: &'a Detected) -> Outline<'a> {
        Outline {
            invoked_as: call.invoked_as,
            phase: call.phase(),
            args: &call.args,
            parts: Parts::of(machine, install),
            rejected: &install.rejected,
            config_files: &call.config.files,
        }
    }

    fn targets(decisions: &Self::Decisions) -> Option<(Vec<String>, &Origin)> {
        let selection = decisions.targets.as_ref()?;
        Some((selection.names(), &selection.origin))
    }

    fn libraries(
        machine: &dyn Machine,
        probe: &dyn Probe,
        detected: &Detected,
        planned: &Planned,
    ) -> Option<Libraries> {
        Libraries::of(machine, probe, detected, planned)
    }
}

impl Described for Nvidia {
    const VENDOR: Vendor = Vendor::Nvidia;

    fn outline<'a>(machine: &dyn Machine, detected: &'a Detected<Self>) -> Outline<'a> {
        let Detected { call, install } = detected;
        Outline {
            invoked_as: call.invoked_as,
            phase: call.phase,
            args: &call.args,
            parts: Parts::for_nvidia(machine, call, install),
            rejected: &install.rejected,
            config_files: &[],
        }
    }

    fn targets(decisions: &Self::Decisions) -> Option<(Vec<String>, &Origin)> {
        let targets = decisions.as_ref()?;
        Some((targets.names(), &targets.origin))
    }

    /// nvcc has one, and links it by itself.
    fn libraries(
        _: &dyn Machine,
        _: &dyn Probe,
        _: &Detected<Self>,
        _: &Planned<Self>,
    ) -> Option<Libraries> {
        None
    }
}
