//! `hipshim cache`: shows, resets or clears the cache.

use std::collections::BTreeMap;

use bytesize::ByteSize;
use serde::Serialize;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::cache::store::Store;
use crate::cli::json::print_report;
use crate::fast::journal::{Tally, Totals};
use crate::process::streams::print;

#[derive(Serialize)]
struct Report {
    #[serde(rename = "folder")]
    dir: Path,
    enabled: bool,
    headers: usize,
    results: usize,
    bytes: u64,
    limit: u64,
    /// Of precompiled headers.
    hits: u64,
    misses: u64,
    back_ends: Tally,
    seconds_saved: f64,
    seconds_lost: f64,
    /// How often each reason kept a command or a pass from being sped up.
    fallbacks: BTreeMap<String, u64>,
    #[serde(skip)]
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Off,
    NotPrivate,
    On,
}

pub fn run(machine: &dyn Machine, clear: bool, reset: bool, as_json: bool) -> Result<()> {
    let settings = machine.settings();
    let Some(parent) = settings.cache.as_ref().or(settings.default_cache.as_ref()) else {
        let cause = "none of HIPSHIM_CACHE, XDG_CACHE_HOME and HOME names one";
        return Err(Diagnostic::new(format!(
            "there is no cache directory: {cause}"
        )));
    };
    let store = Store::within(parent, settings.cache_size.clone()?);
    if clear {
        let cannot_clear = |error| Diagnostic::cannot("clear", store.dir.display(), error);
        store.clear().map_err(cannot_clear)?;
    }
    if reset {
        let cannot_reset =
            |error| Diagnostic::cannot("reset the counts in", store.dir.display(), error);
        store.statistics().reset().map_err(cannot_reset)?;
    }
    let report = Report::of(machine, &store);
    if as_json {
        print_report(&report)
    } else {
        print(report.text())
    }
}

impl Report {
    fn of(machine: &dyn Machine, store: &Store) -> Self {
        let dir = Path::from_native(&store.dir);
        let state = if machine.settings().cache.is_none() {
            State::Off
        } else if machine.exists(&dir) && !store.is_private() {
            State::NotPrivate
        } else {
            State::On
        };
        let usage = store.usage();
        let totals = Totals::of(store);
        Self {
            dir,
            enabled: state == State::On,
            headers: usage.headers,
            results: usage.results,
            bytes: usage.bytes,
            limit: store.limit,
            hits: totals.headers.hits,
            misses: totals.headers.misses,
            back_ends: totals.back_ends,
            seconds_saved: totals.saved.as_secs_f64(),
            seconds_lost: totals.lost.as_secs_f64(),
            fallbacks: totals.fallbacks,
            state,
        }
    }

    fn text(&self) -> String {
        let state = match self.state {
            State::Off => "off (set HIPSHIM_FAST=1 or HIPSHIM_CACHE=1)",
            State::NotPrivate => "not used: the directory is not private to you",
            State::On => "on",
        };
        let tally = |hits: u64, misses: u64| format!("{hits} served, {misses} missed");
        let mut lines = vec![
            format!("cache      {state}"),
            format!("directory  {}", self.dir),
            format!(
                "size       {} of {}",
                ByteSize(self.bytes),
                ByteSize(self.limit)
            ),
            format!(
                "headers    {} kept; {}",
                self.headers,
                tally(self.hits, self.misses)
            ),
            format!(
                "codegen    {} kept; {}",
                self.results,
                tally(self.back_ends.hits, self.back_ends.misses)
            ),
            format!(
                "time       about {:.1} s saved, {:.1} s lost",
                self.seconds_saved, self.seconds_lost
            ),
        ];
        for (reason, count) in &self.fallbacks {
            lines.push(format!("skipped    {count} {reason}"));
        }
        lines.join("\n") + "\n"
    }
}
