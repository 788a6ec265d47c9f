//! What the steps add up to. Times are in seconds, and memory is in bytes.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::advice::{self, Advice, Host};
use super::build::{Build, Name, Step};
use crate::machine::Machine;
use crate::run::timings::Served;

/// How many steps are listed for their memory.
const HUNGRIEST: usize = 10;

#[derive(Serialize)]
pub(crate) struct Report<'a> {
    pub elapsed: f64,
    pub total: Sum<'a>,
    pub served_by_cache: usize,
    pub served_by_farm: usize,
    /// `sources`, `passes` and `targets` are sorted with the slowest first.
    pub sources: Vec<Sum<'a>>,
    pub passes: Vec<Sum<'a>>,
    pub targets: Vec<Sum<'a>>,
    pub most_memory: Vec<Peak<'a>>,
    /// The cores and memory of the machine that reads the records.
    pub cores: usize,
    pub machine_memory: Option<u64>,
    /// How many jobs fit in memory, if each takes as much as the largest step.
    pub jobs_in_memory: Option<u64>,
    pub advice: Vec<Advice>,
}

/// Some steps, added up.
#[derive(Default, Serialize)]
pub(crate) struct Sum<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    pub name: &'a str,
    pub steps: u64,
    pub wall: f64,
    pub cpu: f64,
    /// The peak memory of the largest step.
    pub memory: u64,
}

#[derive(Serialize)]
pub(crate) struct Peak<'a> {
    pub source: &'a str,
    pub pass: &'a str,
    pub target: Option<&'a str>,
    pub memory: u64,
}

impl<'a> Report<'a> {
    pub(crate) fn of(machine: &dyn Machine, build: &'a Build) -> Self {
        let mut total = Sum::default();
        build.steps.iter().for_each(|it| total.add(it));
        let served_by = |served| build.steps.iter().filter(|it| it.served == served).count();
        let host = Host::of(machine, total.memory);
        Self {
            elapsed: build.elapsed(),
            served_by_cache: served_by(Served::Cache),
            served_by_farm: served_by(Served::Farm),
            sources: sums(build, |it| Some(it.source)),
            passes: sums(build, |it| Some(it.pass)),
            targets: sums(build, |it| it.target),
            most_memory: peaks(build),
            cores: host.cores,
            machine_memory: host.memory,
            jobs_in_memory: host.jobs_in_memory,
            advice: advice::for_build(build, &host),
            total,
        }
    }
}

impl Sum<'_> {
    fn add(&mut self, step: &Step) {
        self.steps += 1;
        self.wall += step.wall;
        self.cpu += step.cpu;
        self.memory = self.memory.max(step.memory);
    }
}

fn sums(build: &Build, key: fn(&Step) -> Option<Name>) -> Vec<Sum<'_>> {
    let mut sums: IndexMap<Name, Sum> = IndexMap::new();
    for (name, step) in build.steps.iter().filter_map(|it| Some((key(it)?, it))) {
        let sum = sums.entry(name).or_default();
        sum.name = build.text(name);
        sum.add(step);
    }
    let mut sums = Vec::from_iter(sums.into_values());
    sums.sort_by(|first, second| second.wall.total_cmp(&first.wall));
    sums
}

/// A source needs about the same memory for most targets, so only its largest step is listed.
fn peaks(build: &Build) -> Vec<Peak<'_>> {
    let mut largest: IndexMap<Name, &Step> = IndexMap::new();
    for step in build.steps.iter().filter(|it| it.memory > 0) {
        let known = largest.entry(step.source).or_insert(step);
        *known = std::cmp::max_by_key(step, *known, |it| it.memory);
    }
    largest.sort_by_cached_key(|_, it| Reverse(it.memory));
    let peak = |step: &Step| Peak {
        source: build.text(step.source),
        pass: build.text(step.pass),
        target: step.target.map(|it| build.text(it)),
        memory: step.memory,
    };
    largest.into_values().take(HUNGRIEST).map(peak).collect()
}
