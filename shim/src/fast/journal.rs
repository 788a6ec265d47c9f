//! Makes each decision of the speed-ups visible: in `HIPSHIM_LOG`, and in the cache's statistics.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

use serde::Serialize;

use super::fallback::Fallback;
use super::speedups::Speedups;
use crate::base::Diagnostic;
use crate::cache::statistics::Statistics;
use crate::cache::store::Store;
use crate::clang::job::Job;

const FALLBACK_PREFIX: &str = "fallback:";
const SAVED: &str = "saved-ms";
const LOST: &str = "lost-ms";

/// The two things that the cache can do for a pass.
#[derive(Clone, Copy)]
pub enum Stage {
    Header,
    Codegen,
}

/// Logs always, and counts when there is a cache to count in.
pub struct Journal {
    statistics: Option<Statistics>,
    first_fallback: OnceLock<Diagnostic>,
}

/// How often the cache served one stage, and how often that had to be made.
#[derive(Serialize)]
pub struct Tally {
    pub hits: u64,
    pub misses: u64,
}

/// What has been counted since the last reset.
#[derive(Serialize)]
pub struct Totals {
    #[serde(flatten)]
    pub headers: Tally,
    #[serde(rename = "back_ends")]
    pub codegen: Tally,
    pub seconds_saved: f64,
    pub seconds_lost: f64,
    /// By [`Fallback::key`].
    pub fallbacks: BTreeMap<String, u64>,
}

impl Stage {
    fn name(self) -> &'static str {
        match self {
            Self::Header => "header",
            Self::Codegen => "codegen",
        }
    }

    fn event(self, outcome: &str) -> String {
        format!("{}-{outcome}", self.name())
    }
}

impl Journal {
    pub fn of(speedups: &Speedups) -> Self {
        Self {
            statistics: speedups.store().map(|it| it.statistics()),
            first_fallback: OnceLock::new(),
        }
    }

    /// For a mode in which falling back is a failure.
    pub fn first_fallback(&self) -> Option<&Diagnostic> {
        self.first_fallback.get()
    }

    pub fn command_fell_back(&self, why: &Fallback) {
        let decision = format!("plain path ({}): {why}", why.key());
        // Links and plain C have nothing to speed up, and should not pay for a write.
        if *why == Fallback::NoHipSource {
            return log::info!("{decision}");
        }
        self.fell_back(decision, why);
    }

    pub fn went_without(&self, job: &Job, why: &Fallback) {
        self.fell_back(format!("{job}: skipped ({}): {why}", why.key()), why);
    }

    /// `wasted` is the time of the steps whose result is thrown away.
    pub fn ran_again(&self, job: &Job, why: &Fallback, wasted: Duration) {
        self.fell_back(format!("{job}: runs again ({}): {why}", why.key()), why);
        self.count_time(LOST, wasted);
    }

    pub fn served(&self, job: &Job, stage: Stage, saved: Duration) {
        log::info!("{job}: {} hit", stage.name());
        self.count(&stage.event("hit"), 1);
        self.count_time(SAVED, saved);
    }

    pub fn missed(&self, job: &Job, stage: Stage, lost: Duration) {
        log::info!("{job}: {} miss", stage.name());
        self.count(&stage.event("miss"), 1);
        self.count_time(LOST, lost);
    }

    fn fell_back(&self, decision: String, why: &Fallback) {
        log::info!("{decision}");
        self.count(&format!("{FALLBACK_PREFIX}{}", why.key()), 1);
        self.first_fallback
            .get_or_init(|| Diagnostic::new(decision));
    }

    fn count_time(&self, event: &str, time: Duration) {
        self.count(event, time.as_millis().try_into().unwrap_or(u64::MAX));
    }

    fn count(&self, event: &str, amount: u64) {
        if let Some(statistics) = &self.statistics
            && amount > 0
            && let Err(error) = statistics.record(event, amount)
        {
            log::info!("cannot count '{event}': {error}");
        }
    }
}

impl Totals {
    pub fn of(store: &Store) -> Self {
        let counts = store.statistics().counts();
        let count = |event: &str| counts.get(event).copied().unwrap_or(0);
        let tally = |stage: Stage| Tally {
            hits: count(&stage.event("hit")),
            misses: count(&stage.event("miss")),
        };
        let mut fallbacks = BTreeMap::new();
        for (event, count) in &counts {
            if let Some(key) = event.strip_prefix(FALLBACK_PREFIX) {
                fallbacks.insert(key.to_owned(), *count);
            }
        }
        Self {
            headers: tally(Stage::Header),
            codegen: tally(Stage::Codegen),
            fallbacks,
            seconds_saved: count(SAVED) as f64 / 1000.0,
            seconds_lost: count(LOST) as f64 / 1000.0,
        }
    }
}
