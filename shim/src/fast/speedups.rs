//! Which speed-ups a finished plan gets.

use crate::base::{Path, Result};
#[cfg(unix)]
use crate::cache::store::Store;
use crate::machine::settings::{Farm, GroupCount, JobCount};
use crate::machine::{Machine, NodeKind};
use crate::plan::Plan;
use crate::run::fallback::Fallback;
use crate::run::timings::{Recorder, Speedup};

/// Independent of the number of cores, so that every machine produces the same bytes.
const USUAL_GROUPS: usize = 16;
const MOST_GROUPS: usize = 256;

/// The speed-ups that are asked for.
#[derive(Clone)]
#[cfg_attr(windows, allow(dead_code))]
pub(crate) struct Speedups {
    /// How many jobs may run at once.
    pub jobs: usize,
    /// The cache's directory, and how many bytes it may take.
    pub cache: Option<(Path, u64)>,
    /// Whether passes use precompiled headers and cached code. That may change the output's bytes.
    pub is_fast: bool,
    /// Whether a clang waits for each pass of a source that is being edited.
    pub has_standby: bool,
    pub precompiles_cxx20: bool,
    pub links_device_code: bool,
    /// In how many groups each GPU's kernels are compiled. That may change their instructions.
    pub groups: Option<usize>,
    pub farm: Option<Farm>,
    /// The file for the time of each step. Timing is no speed-up, but it also needs us to run clang's jobs.
    pub timings: Option<Path>,
    pub is_only_timed: bool,
    /// Where the farm's jobs are counted when the cache is off.
    default_cache: Option<Path>,
    /// Whether falling back is an error.
    pub is_strict: bool,
    /// Why the speed-ups cannot apply to this command.
    pub obstacle: Option<Fallback>,
}

impl Speedups {
    /// `None` if none is asked for.
    pub(crate) fn for_plan(machine: &dyn Machine, plan: &Plan) -> Result<Option<Self>> {
        let settings = machine.settings();
        let is_fast = settings.is_fast.clone()? || settings.cache.is_some();
        let has_standby = settings.has_standby.clone()? && settings.cache.is_some();
        let groups = group_count(machine, plan)?;
        let jobs = settings
            .job_count(plan.workload.jobs_flag.as_ref())?
            .or(groups.map(|_| JobCount::OnePerCore))
            .map_or(1, JobCount::get);
        let with_limit = |dir| settings.cache_size.clone().map(|limit| (dir, limit));
        let cache = settings.cache.clone().map(with_limit).transpose()?;
        let timings = settings.timings_file.clone()?;
        let farm = settings.farm.clone()?;
        // For any other driver, the backend has turned the jobs into an option.
        let runs_jobs = jobs > 1 && plan.workload.driver.lists_jobs;
        let has_steps = is_fast || farm.is_some();
        let needs_jobs = has_steps || groups.is_some();
        let is_asked_for = runs_jobs || needs_jobs;
        let is_strict = settings.is_strict.clone()? && is_asked_for;
        let is_timed = timings.is_some();
        Ok((is_asked_for || is_timed).then(|| Self {
            jobs,
            cache,
            is_fast,
            has_standby,
            precompiles_cxx20: plan.workload.compiler_precompiles_cxx20,
            links_device_code: plan.workload.links_device_code,
            groups,
            is_strict,
            obstacle: obstacle(machine, plan, needs_jobs || is_timed, has_steps || is_timed),
            timings,
            is_only_timed: !is_asked_for,
            default_cache: settings.default_cache.clone().filter(|_| farm.is_some()),
            farm,
        }))
    }

    /// A copy with the cache, standby, groups and timings off. `None` if there is no farm.
    pub(crate) fn farm_alone(self) -> Option<Self> {
        self.farm.is_some().then_some(Self {
            cache: None,
            is_fast: false,
            has_standby: false,
            groups: None,
            timings: None,
            ..self
        })
    }

    pub(super) fn recorder<'a>(&'a self, machine: &'a dyn Machine) -> Option<Recorder<'a>> {
        let all = [
            (Speedup::Jobs, self.jobs > 1),
            (Speedup::Fast, self.is_fast),
            (Speedup::Standby, self.has_standby),
            (Speedup::Split, self.groups.is_some()),
            (Speedup::Farm, self.farm.is_some()),
        ];
        let on = all.into_iter().filter(|it| it.1).map(|it| it.0);
        Some(Recorder::new(machine, self.timings.as_ref()?, on.collect()))
    }

    /// The store that holds the counts.
    #[cfg(unix)]
    pub(super) fn store_for_counts(&self) -> Option<Store> {
        let default =
            || Some(Store::within(self.default_cache.as_ref()?, 0)).filter(Store::prepare);
        self.store().or_else(default)
    }

    #[cfg(unix)]
    pub(super) fn store(&self) -> Option<Store> {
        self.cache
            .as_ref()
            .map(|(dir, limit)| Store::within(dir, *limit))
    }
}

fn group_count(machine: &dyn Machine, plan: &Plan) -> Result<Option<usize>> {
    if !plan.workload.driver.lists_jobs {
        return Ok(None);
    }
    let flag = plan.workload.split_flag.as_ref();
    Ok(machine.settings().group_count(flag)?.map(|it| match it {
        GroupCount::Auto => USUAL_GROUPS,
        GroupCount::Exactly(count) => count.min(MOST_GROUPS),
    }))
}

/// Why the command has to take the plain path, judging by its arguments. `needs_jobs` is set for
/// speed-ups that clang cannot provide itself, and `has_steps` for those that also help a link.
fn obstacle(
    machine: &dyn Machine,
    plan: &Plan,
    needs_jobs: bool,
    has_steps: bool,
) -> Option<Fallback> {
    let workload = &plan.workload;
    let is_stream =
        |input: &Path| input.text() == "-" || machine.kind(input) == Some(NodeKind::Special);
    if !workload.driver.lists_jobs && workload.compiles_hip_source {
        Some(Fallback::OtherDriver(workload.driver.name))
    } else if workload.compiler_takes_jobs_flag && !needs_jobs {
        Some(Fallback::LeftToClang)
    } else if machine.os().is_windows() {
        Some(Fallback::Windows)
    } else if plan.launcher.is_some() {
        Some(Fallback::Launcher)
    } else if !(workload.compiles_hip_source || (workload.links_device_code && has_steps)) {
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
