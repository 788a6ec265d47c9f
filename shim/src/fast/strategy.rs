//! Chooses how a finished plan is run.

use super::fallback::Fallback;
use crate::backend::plan::Driver;
use crate::backend::plan::Plan;
use crate::base::diagnostic::Result;
use crate::base::machine::{Kind, Machine};
use crate::base::path::Path;
use crate::base::settings::{JobCount, Settings};
#[cfg(unix)]
use crate::cache::store::Store;

/// How a plan is run.
pub enum Strategy {
    /// No speed-up is asked for: the compiler takes our place.
    Direct,
    /// We run the compiler's jobs ourselves.
    Split(Speedups),
    /// As `Direct`, since the speed-ups do not suit this command.
    Declined(Speedups, Fallback),
}

/// The speed-ups that are asked for.
pub struct Speedups {
    /// How many jobs may run at once.
    pub jobs: usize,
    pub cache: Option<CacheSettings>,
    /// Whether passes use precompiled headers and cached code. That may change the output's bytes.
    pub is_fast: bool,
    /// Whether falling back is an error.
    #[cfg_attr(windows, allow(dead_code))]
    pub is_strict: bool,
}

/// Where the cache is, and how many bytes it may take.
pub struct CacheSettings {
    pub dir: Path,
    #[cfg_attr(windows, allow(dead_code))]
    pub limit: u64,
}

impl Strategy {
    pub fn choose(machine: &dyn Machine, plan: &Plan) -> Result<Self> {
        let settings = machine.settings();
        let is_fast = settings.is_fast.clone()? || settings.cache.is_some();
        let speedups = Speedups {
            jobs: job_count(settings, plan)?,
            cache: cache_settings(settings)?,
            is_fast,
            is_strict: settings.is_strict.clone()?,
        };
        // nvcc's backend has turned the jobs into an option of nvcc's.
        let runs_jobs = speedups.jobs > 1 && plan.workload.driver == Driver::Clang;
        if !runs_jobs && !is_fast {
            return Ok(Self::Direct);
        }
        Ok(match obstacle(machine, plan, &speedups) {
            Some(why) => Self::Declined(speedups, why),
            None => Self::Split(speedups),
        })
    }

    pub fn speedups(&self) -> Option<&Speedups> {
        match self {
            Self::Direct => None,
            Self::Split(speedups) | Self::Declined(speedups, _) => Some(speedups),
        }
    }
}

#[cfg(unix)]
impl Speedups {
    pub fn store(&self) -> Option<Store> {
        let cache = self.cache.as_ref()?;
        Some(Store::within(&cache.dir, cache.limit))
    }
}

fn job_count(settings: &Settings, plan: &Plan) -> Result<usize> {
    let wanted = settings.job_count(plan.workload.jobs_flag.as_ref())?;
    Ok(wanted.map_or(1, JobCount::get))
}

fn cache_settings(settings: &Settings) -> Result<Option<CacheSettings>> {
    let Some(dir) = settings.cache.clone() else {
        return Ok(None);
    };
    let limit = settings.cache_size.clone()?;
    Ok(Some(CacheSettings { dir, limit }))
}

/// Why we cannot be sure of a command, judging by its arguments.
fn obstacle(machine: &dyn Machine, plan: &Plan, speedups: &Speedups) -> Option<Fallback> {
    let workload = &plan.workload;
    let is_stream =
        |input: &Path| input.text() == "-" || machine.kind(input) == Some(Kind::Special);
    if workload.driver == Driver::Nvcc && workload.compiles_hip_source {
        Some(Fallback::Nvcc)
    } else if workload.compiler_takes_jobs_flag && !speedups.is_fast {
        Some(Fallback::LeftToClang)
    } else if machine.os().is_windows() {
        Some(Fallback::Windows)
    } else if plan.launcher.is_some() {
        Some(Fallback::Launcher)
    } else if !workload.compiles_hip_source {
        Some(Fallback::NoHipSource)
    } else if workload.inputs.iter().any(is_stream) {
        Some(Fallback::ReadsStream)
    } else if !plan.steps.scratch_files.is_empty() {
        Some(Fallback::NeedsDriver(
            "an input that gets another name".into(),
        ))
    } else if workload.writes_to_stdout {
        Some(Fallback::WritesToStdout)
    } else {
        workload
            .option_needing_driver
            .clone()
            .map(Fallback::NeedsDriver)
    }
}
