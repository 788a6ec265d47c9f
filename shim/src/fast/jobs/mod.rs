//! Chooses the techniques for each of a command's jobs.
#![allow(clippy::disallowed_methods)]

mod codegen;
mod context;
mod dead_passes;
mod freshness;
mod front_end;
mod groups;
mod late_fat_binary;
mod messages;
mod pass;
mod pch;
mod revived_warnings;
mod search;
pub(crate) mod standby;

use super::preview::{Placement, Preview};
use super::speedups::Speedups;
use crate::clang::job::{Job, JobKind};
use crate::machine::Machine;
use crate::plan::Plan;
use crate::run::fallback::Fallback;
use crate::run::jobs::context::JobContext;
use crate::run::jobs::journal::Journal;
use crate::run::jobs::stop::Stop;
use crate::run::jobs::worker::{Ended, Worker};
use crate::run::jobs::{self, Means, device_link, linker_wrapper, remote};
use context::Pass;
use standby::Standby;

/// Returns the exit code.
pub(super) fn compile(
    machine: &dyn Machine,
    plan: &Plan,
    speedups: &Speedups,
    journal: &Journal,
) -> Result<i32, Fallback> {
    let standby = speedups.has_standby.then(Standby::default);
    let means = Means {
        job_count: speedups.jobs,
        store: speedups.store(),
        farm: speedups.farm.as_ref(),
        journal,
        recorder: speedups.recorder(machine),
        needs_plain_cuid: speedups.is_only_timed,
        maybe_dead: match speedups.is_fast {
            true => dead_passes::candidates,
            false => |_, _| 0..0,
        },
        run_job: &|context, worker| run_job(context, speedups, standby.as_ref(), worker),
        afterwards: &|context, endings| standby.iter().for_each(|it| it.prepare(context, endings)),
    };
    jobs::run(machine, plan, &means)
}

fn run_job(
    context: &JobContext,
    speedups: &Speedups,
    standby: Option<&Standby>,
    worker: &Worker,
) -> Result<Ended, Stop> {
    let job = worker.job;
    let has_steps = speedups.is_fast || speedups.farm.is_some();
    // Left to itself, the linker wrapper takes no slots for its links, and hides the time of each.
    let wants_parts = speedups.jobs > 1 || speedups.timings.is_some();
    let has_links_to_spread = || wants_parts && context.graph.passes_for(job).len() > 1;
    if job.is_hip_pass() && (has_steps || speedups.groups.is_some()) {
        let pass = Pass {
            context,
            speedups,
            worker,
            job,
        };
        pass::run(pass, standby)
    } else if job.kind == JobKind::WrappedDeviceLink && (has_steps || has_links_to_spread()) {
        linker_wrapper::run(context, worker)
    } else if has_steps && speedups.links_device_code && device_link::is_in(job) {
        device_link::run(context, worker)
    } else {
        worker.run_plainly()
    }
}

pub(super) fn preview(
    machine: &dyn Machine,
    plan: &Plan,
    speedups: &Speedups,
) -> Result<Preview, Fallback> {
    let graph = jobs::graph(machine, plan)?;
    let jobs = &graph.jobs;
    let mut to_split = jobs
        .iter()
        .filter(|job| speedups.groups.is_some() && groups::are_for(job));
    let mut passes = jobs.iter().filter(|job| job.is_pass() && speedups.is_fast);
    let on_farm = jobs.iter().filter(|_| speedups.farm.is_some());
    let mut to_wait = jobs
        .iter()
        .filter(|job| job.is_hip_pass() && speedups.has_standby);
    Ok(Preview {
        no_standby_because: to_wait.find_map(standby::foreseen_obstacle),
        uncached_because: passes
            .find_map(|job| pch::recipe::obstacle(job, speedups.precompiles_cxx20)),
        unsplit_because: to_split.find_map(|job| groups::obstacle(&graph, job)),
        farm: on_farm.map(|job| placement(job, speedups)).collect(),
    })
}

fn placement(job: &Job, speedups: &Speedups) -> Placement {
    let is_fast = speedups.is_fast;
    let obstacle = remote::obstacle(job).filter(|_| job.is_hip_pass());
    let sent = match job.kind {
        JobKind::WrappedDeviceLink if is_fast => {
            Some("each target's code generation, unless it is cached")
        }
        JobKind::WrappedDeviceLink => Some("each target's code generation"),
        _ if speedups.links_device_code && device_link::is_in(job) => match is_fast {
            true => Some("the link of its device code, unless that is cached"),
            false => Some("the link of its device code"),
        },
        _ if !job.is_hip_pass() || obstacle.is_some() => None,
        _ if is_fast => Some("its code generation, unless that is cached"),
        _ if speedups.groups.is_some() && groups::are_for(job) => Some("its code generation"),
        _ => Some("all of it"),
    };
    Placement {
        job: job.to_string(),
        sent,
        kept_because: obstacle.map(|it| it.to_string()),
    }
}
