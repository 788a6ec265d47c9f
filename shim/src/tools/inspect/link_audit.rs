//! Looks into the product of a link, and removes it if kernels were lost.
#![allow(clippy::disallowed_methods)]

use std::fs;

use super::examine::{Contents, Examiner};
use super::gpu::Gpu;
use super::verdict::Outcome;
use crate::base::{Diagnostic, Result};
use crate::gpu::processor::PROCESSORS;
use crate::gpu::target::Target;
use crate::machine::Machine;
use crate::plan::LinkAudit;

pub(crate) fn carry_out(machine: &dyn Machine, audit: &LinkAudit) -> Result<()> {
    let Ok(Some(contents)) = Contents::read(machine, &audit.output) else {
        log::warn!(
            "'{}' cannot be read, so its kernels are not checked",
            audit.output
        );
        return Ok(());
    };
    let report = Examiner::judge_alone(machine, gpus_of(&audit.targets), contents);
    // `Outcome::Partly` is no fault here: it means that some code comes from another link, for other GPUs.
    let failed = report
        .verdicts
        .iter()
        .find(|it| it.outcome == Outcome::Fails);
    let Some(fault) = report.problems.first().or(failed.map(|it| &it.explanation)) else {
        return Ok(());
    };
    // Otherwise a build tool would consider the faulty output up to date.
    let removal = fs::remove_file(audit.output.to_native());
    removal.map_err(|error| Diagnostic::cannot("remove the faulty", &audit.output, error))?;

    let mut failure = audit.failure.clone();
    failure.notes.insert(0, fault.message.clone());
    Err(failure)
}

/// Every known GPU that `targets` cover, once for each combination of its features.
fn gpus_of(targets: &[Target]) -> Vec<Gpu> {
    let mut states = Vec::new();
    for processor in PROCESSORS {
        let mut of_it = vec![Target::new(processor.name)];
        for feature in processor.features {
            of_it = of_it
                .iter()
                .flat_map(|it| it.both_settings(feature))
                .collect();
        }
        states.extend(of_it);
    }
    states.retain(|state| !state.is_generic() && targets.iter().any(|it| it.overlaps(state)));
    states.iter().map(|it| Gpu::new(it, None, false)).collect()
}
