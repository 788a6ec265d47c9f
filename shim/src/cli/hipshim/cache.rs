//! `hipshim cache`: shows, resets or clears the cache.

use bytesize::ByteSize;
use serde::Serialize;

use crate::base::{Diagnostic, Path, Result};
use crate::cache::store::{Store, Usage};
use crate::cli::json::print_report;
use crate::fast::standby::post::{self, Waiting};
use crate::machine::Machine;
use crate::process::streams::print;
use crate::run::jobs::journal::{Tally, Totals};

#[derive(Serialize)]
struct Report {
    #[serde(rename = "folder")]
    dir: Path,
    enabled: bool,
    #[serde(flatten)]
    usage: Usage,
    limit: u64,
    #[serde(flatten)]
    totals: Totals,
    waiting: Vec<Waiting>,
}

pub(super) fn run(machine: &dyn Machine, clear: bool, reset: bool, as_json: bool) -> Result<()> {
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
    let dir = Path::from_native(&store.dir);
    let state = if settings.cache.is_none() {
        "off (set HIPSHIM_FAST=1 or HIPSHIM_CACHE=1)"
    } else if machine.exists(&dir) && !store.is_private() {
        "not used: the directory is not private to you"
    } else {
        "on"
    };
    let report = Report {
        dir,
        enabled: state == "on",
        usage: store.usage(),
        limit: store.limit,
        totals: Totals::of(&store),
        waiting: post::waiting(&store),
    };
    if as_json {
        return print_report(&report);
    }
    print(format!("cache      {state}\n{}", text(&report)))
}

fn text(report: &Report) -> String {
    let (usage, totals) = (&report.usage, &report.totals);
    let tally = |it: &Tally| format!("{} served, {} missed", it.hits, it.misses);
    let (size, limit) = (ByteSize(usage.bytes), ByteSize(report.limit));
    let mut lines = vec![
        format!("directory  {}", report.dir),
        format!("size       {size} of {limit}"),
        format!(
            "headers    {} kept; {}",
            usage.headers,
            tally(&totals.headers)
        ),
        format!(
            "codegen    {} kept; {}",
            usage.results,
            tally(&totals.codegen)
        ),
    ];
    if totals.standby.hits + totals.standby.misses > 0 || !report.waiting.is_empty() {
        let count = report.waiting.len();
        lines.push(format!(
            "standby    {count} waiting; {}",
            tally(&totals.standby)
        ));
    }
    for waiting in &report.waiting {
        let state = if waiting.ready {
            "ready"
        } else {
            "reading ahead"
        };
        let (pass, size) = (&waiting.pass, ByteSize(waiting.bytes));
        lines.push(format!("           {pass}: {state}, in {size}"));
    }
    let farm = &totals.farm;
    if farm.sent + farm.kept > 0 {
        let (sent, kept, size) = (farm.sent, farm.kept, ByteSize(farm.bytes_sent));
        lines.push(format!(
            "farm       {sent} sent, in {size}; {kept} kept here"
        ));
    }
    for (reason, count) in &totals.fallbacks {
        lines.push(format!("skipped    {count} {reason}"));
    }
    lines.join("\n") + "\n"
}
