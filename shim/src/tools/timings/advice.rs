//! The settings that would speed a build up most. Gains are rough estimates, used only to choose
//! and rank them.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::build::{Build, Name, Step};
use crate::clang::job::JobKind;
use crate::machine::Machine;
use crate::machine::settings::JobCount;
use crate::process::usage::memory_of;
use crate::run::timings::Speedup;

const MOST_ADVICE: usize = 2;
/// A smaller share of the build's time is not worth a setting.
const LEAST_GAIN: f64 = 0.05;
/// Cores are never fully busy, so an idle share below this counts as zero.
const LEAST_IDLE: f64 = 0.25;
/// The share of its work that a cache, groups or a farm is taken to save.
const USUAL_GAIN: f64 = 0.5;
/// In seconds: the shortest build that is worth a farm, and the shortest pass that is worth splitting.
const LONG_BUILD: f64 = 300.0;
const LONG_PASS: f64 = 10.0;

#[derive(Serialize)]
pub(crate) struct Advice {
    pub setting: String,
    pub why: String,
    /// The share of the elapsed time that the setting would save.
    #[serde(skip)]
    gain: f64,
}

/// The machine that reads the records.
pub(super) struct Host {
    pub cores: usize,
    pub memory: Option<u64>,
    pub jobs_in_memory: Option<u64>,
}

/// The steps of one command, added up.
struct Command<'a> {
    first: &'a Step,
    wall: f64,
    /// Wall time by target, with `None` for the host. The steps within one chain must run in turn.
    chains: HashMap<Option<Name>, f64>,
    /// Whether its source was compiled before.
    is_repeat: bool,
}

struct Evidence<'a> {
    build: &'a Build,
    host: &'a Host,
    commands: Vec<Command<'a>>,
    elapsed: f64,
    /// The sum of all steps' wall times.
    wall: f64,
    /// The share of the cores' time that was not used.
    idle: f64,
}

impl Host {
    pub(super) fn of(machine: &dyn Machine, largest_step: u64) -> Self {
        let memory = memory_of(machine);
        Self {
            cores: JobCount::OnePerCore.get(),
            memory,
            jobs_in_memory: memory.and_then(|it| it.checked_div(largest_step)),
        }
    }

    fn jobs(&self) -> u64 {
        self.jobs_in_memory
            .unwrap_or(u64::MAX)
            .clamp(1, self.cores as u64)
    }
}

pub(super) fn for_build(build: &Build, host: &Host) -> Vec<Advice> {
    let elapsed = build.elapsed();
    let cpu: f64 = build.steps.iter().map(|it| it.cpu).sum();
    let evidence = Evidence {
        build,
        host,
        commands: commands(build),
        elapsed,
        wall: build.steps.iter().map(|it| it.wall).sum(),
        idle: Some(1.0 - cpu / (elapsed * host.jobs() as f64))
            .filter(|it| *it >= LEAST_IDLE)
            .unwrap_or(0.0),
    };
    let all = [
        evidence.fewer_jobs(),
        evidence
            .parallel_build()
            .or_else(|| evidence.parallel_passes()),
        evidence.fewer_targets(),
        evidence.for_repeats(),
        evidence.groups(),
        evidence.farm(),
    ];
    let mut advice = Vec::from_iter(all.into_iter().flatten().filter(|it| it.gain >= LEAST_GAIN));
    advice.sort_by(|first, second| second.gain.total_cmp(&first.gain));
    advice.truncate(MOST_ADVICE);
    advice
}

fn commands(build: &Build) -> Vec<Command<'_>> {
    let mut commands: IndexMap<(u64, Name), Command> = IndexMap::new();
    let mut compiled = HashSet::new();
    for step in &build.steps {
        let command = commands
            .entry((step.command, step.source))
            .or_insert_with(|| Command {
                first: step,
                wall: 0.0,
                chains: HashMap::new(),
                is_repeat: is_in_passes(build, step) && !compiled.insert(step.source),
            });
        command.wall += step.wall;
        *command.chains.entry(step.target).or_default() += step.wall;
    }
    commands.into_values().collect()
}

/// Whether a step is one pass, and not a whole command on the plain path, where speed-ups do nothing.
fn is_in_passes(build: &Build, step: &Step) -> bool {
    [JobKind::DevicePass, JobKind::HostPass]
        .iter()
        .any(|it| it.name() == build.text(step.pass))
}

fn advice(setting: impl Into<String>, gain: f64, why: String) -> Option<Advice> {
    let setting = setting.into();
    Some(Advice { setting, why, gain })
}

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

impl Evidence<'_> {
    fn share(&self, is_counted: impl Fn(&Command) -> bool) -> f64 {
        let counted = self.commands.iter().filter(|it| is_counted(it));
        counted.map(|it| it.wall).sum::<f64>() / self.wall
    }

    fn fewer_jobs(&self) -> Option<Advice> {
        let at_once = self.wall / self.elapsed;
        let mean_memory = self
            .build
            .steps
            .iter()
            .map(|it| it.memory as f64 * it.wall)
            .sum::<f64>()
            / self.wall;
        let why = if self.build.steps.iter().any(|it| it.is_killed) {
            "a step was killed, as happens when memory runs out"
        } else if at_once * mean_memory > self.host.memory? as f64 {
            "the steps that ran together needed more memory than this machine has"
        } else {
            return None;
        };
        let jobs = self
            .host
            .jobs()
            .min((at_once.ceil() as u64).saturating_sub(1).max(1));
        advice(format!("make -j {jobs}"), f64::INFINITY, why.to_owned())
    }

    /// For a build whose commands never ran side by side.
    fn parallel_build(&self) -> Option<Advice> {
        let steps = &self.build.steps;
        let overlap =
            |pair: &[Step]| pair[0].command != pair[1].command && pair[1].start < pair[0].end();
        if steps.windows(2).any(overlap) {
            return None;
        }
        let mut by_source: HashMap<Name, f64> = HashMap::new();
        steps
            .iter()
            .for_each(|it| *by_source.entry(it.source).or_default() += it.wall);
        let longest = by_source.into_values().fold(0.0, f64::max);
        let gain = self.idle.min(1.0 - longest / self.wall);
        let why = format!(
            "one command ran at a time, and the cores were {} idle",
            percent(self.idle)
        );
        // If one source takes most of the time, `make -j` gains little, and parallel passes are the
        // better advice.
        advice(format!("make -j {}", self.host.jobs()), gain, why)
            .filter(|it| it.gain >= self.idle / 2.0)
    }

    fn parallel_passes(&self) -> Option<Advice> {
        let beside_longest =
            |it: &Command| it.wall - it.chains.values().copied().fold(0.0, f64::max);
        let serial = self
            .commands
            .iter()
            .filter(|it| !it.first.has(Speedup::Jobs));
        let gain = serial.map(beside_longest).sum::<f64>() / self.wall;
        let why = format!(
            "each command's steps ran in turn, and the cores were {} idle",
            percent(self.idle)
        );
        advice("HIPSHIM_JOBS=auto", gain.min(self.idle), why)
    }

    fn fewer_targets(&self) -> Option<Advice> {
        let mut by_target: HashMap<&str, f64> = HashMap::new();
        for step in &self.build.steps {
            let Some(targets) = step.target.map(|it| self.build.text(it)) else {
                continue;
            };
            // A step that is a whole command lists all its targets. The host pass takes a share of
            // its time too.
            let shares = match targets.split(',').count() {
                1 => 1,
                count => count + 1,
            };
            for target in targets.split(',') {
                *by_target.entry(target).or_default() += step.wall / shares as f64;
            }
        }
        let slowest = by_target.values().copied().fold(0.0, f64::max);
        let gain = (by_target.values().sum::<f64>() - slowest) / self.wall;
        let why = format!(
            "while you develop, one of the {} targets would save {} of the work",
            by_target.len(),
            percent(gain)
        );
        advice("--offload-arch=ONE_GPU", gain, why)
    }

    fn for_repeats(&self) -> Option<Advice> {
        let without = |speedup| self.share(|it| it.is_repeat && !it.first.has(speedup));
        let (setting, share) = match without(Speedup::Fast) {
            share if share * USUAL_GAIN >= LEAST_GAIN => ("HIPSHIM_FAST=1", share),
            _ => ("HIPSHIM_STANDBY=1", without(Speedup::Standby)),
        };
        let why = format!("{} of the work compiled a source again", percent(share));
        advice(setting, share * USUAL_GAIN, why)
    }

    fn groups(&self) -> Option<Advice> {
        let is_for_one_gpu =
            |it: &&Step| it.target.is_some() && self.build.text(it.pass).starts_with("device");
        let whole = self
            .build
            .steps
            .iter()
            .filter(is_for_one_gpu)
            .filter(|it| !it.has(Speedup::Split));
        let longest = whole
            .map(|it| it.wall)
            .reduce(f64::max)
            .filter(|it| *it >= LONG_PASS)?;
        let why = format!(
            "one pass took {longest:.0} s on one core, and the cores were {} idle",
            percent(self.idle)
        );
        advice(
            "HIPSHIM_SPLIT=auto",
            self.idle.min(longest / self.elapsed * USUAL_GAIN),
            why,
        )
    }

    fn farm(&self) -> Option<Advice> {
        let could_be_sent =
            self.share(|it| is_in_passes(self.build, it.first) && !it.first.has(Speedup::Farm));
        let why = format!("every core was busy for {:.0} minutes", self.elapsed / 60.0);
        let is_worth_it = self.elapsed >= LONG_BUILD && self.idle == 0.0;
        advice("HIPSHIM_FARM=distcc", could_be_sent * USUAL_GAIN, why).filter(|_| is_worth_it)
    }
}
