//! Makes each decision of the speed-ups visible: in `HIPSHIM_LOG`, and in the cache's statistics.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use bstr::BString;
use serde::Serialize;

use crate::base::Diagnostic;
use crate::cache::statistics::Statistics;
use crate::cache::store::Store;
use crate::clang::job::Job;
use crate::farm::engine::Failure;
use crate::run::fallback::Fallback;

const FALLBACK_PREFIX: &str = "fallback:";
const SENT: &str = "farm-sent";
const KEPT: &str = "farm-kept";
const BYTES_SENT: &str = "farm-bytes";
const ON_WORKERS: &str = "farm-ms";
const SAVED: &str = "saved-ms";
const LOST: &str = "lost-ms";

/// What the cache can do for a pass.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Header,
    Standby,
    Codegen,
}

/// Logs always, and counts when there is a cache to count in.
#[derive(Default)]
pub(crate) struct Journal {
    statistics: Option<Statistics>,
    first_fallback: OnceLock<Diagnostic>,
    farm_failures: Mutex<Vec<Failure>>,
    has_sent: AtomicBool,
    /// The sources and decisions that are already in the log, so that none is repeated.
    said: Mutex<HashSet<BString>>,
}

/// The cache's hits and misses for one stage.
#[derive(Serialize)]
pub(crate) struct Tally {
    pub hits: u64,
    pub misses: u64,
}

/// The jobs that ran on the farm, and those that were meant for it but ran here.
#[derive(Serialize)]
pub(crate) struct FarmTally {
    pub sent: u64,
    pub kept: u64,
    pub bytes_sent: u64,
    pub seconds_on_workers: f64,
}

/// What has been counted since the last reset.
#[derive(Serialize)]
pub(crate) struct Totals {
    #[serde(flatten)]
    pub headers: Tally,
    #[serde(rename = "back_ends")]
    pub codegen: Tally,
    pub standby: Tally,
    pub farm: FarmTally,
    /// How long it took to make what was served. A build gains less, since its passes run at once.
    pub seconds_saved: f64,
    /// How long the steps took whose results were thrown away.
    pub seconds_lost: f64,
    /// By [`Fallback::key`].
    pub fallbacks: BTreeMap<String, u64>,
}

impl Stage {
    fn name(self) -> &'static str {
        match self {
            Self::Header => "header",
            Self::Standby => "standby",
            Self::Codegen => "codegen",
        }
    }

    fn event(self, outcome: &str) -> String {
        format!("{}-{outcome}", self.name())
    }
}

impl Journal {
    pub(crate) fn counting_in(store: Option<Store>) -> Self {
        Self {
            statistics: store.map(|it| it.statistics()),
            ..Self::default()
        }
    }

    pub(super) fn sent(&self, job: &Job, bytes: u64, time: Duration) {
        log::info!("{job}: sent, in {bytes} bytes");
        self.has_sent.store(true, Ordering::Relaxed);
        self.count(SENT, 1);
        self.count(BYTES_SENT, bytes);
        self.count_time(ON_WORKERS, time);
    }

    pub(super) fn kept(&self, job: &Job, failure: Failure) {
        let decision = format!("{job}: ran here ({}): {failure}", failure.key());
        match failure {
            // The user listed `localhost` as a host, so this is no error in the strict mode.
            Failure::Localhost => self.note(&decision, failure.key()),
            _ => self.fell_back(decision, failure.key()),
        }
        self.count(KEPT, 1);
        self.farm_failures().push(failure);
    }

    pub(crate) fn first_farm_failure(&self) -> Option<Failure> {
        self.farm_failures().first().cloned()
    }

    /// A warning, if no job ran on the farm and a failure was the farm's fault.
    pub(crate) fn nothing_sent(&self) -> Option<Diagnostic> {
        let failures = self.farm_failures();
        let (failure, fix) = failures.iter().find_map(|it| Some((it, it.fix()?)))?;
        let warning = Diagnostic::new(format!("nothing was compiled on the farm: {failure}"));
        (!self.has_sent.load(Ordering::Relaxed)).then(|| warning.fix(fix))
    }

    fn farm_failures(&self) -> MutexGuard<'_, Vec<Failure>> {
        self.farm_failures
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// For `HIPSHIM_STRICT`, under which a fallback is an error.
    pub(crate) fn first_fallback(&self) -> Option<&Diagnostic> {
        self.first_fallback.get()
    }

    pub(crate) fn command_fell_back(&self, why: &Fallback) {
        let decision = format!("plain path ({}): {why}", why.key());
        // Links and plain C have nothing to speed up, and should not pay for a write.
        if *why == Fallback::NoHipSource {
            return log::info!("{decision}");
        }
        self.fell_back(decision, why.key());
    }

    pub(crate) fn went_without(&self, job: &Job, why: &Fallback) {
        let decision = format!("{job}: skipped ({}): {why}", why.key());
        // One option may rule out several techniques.
        if self.is_new(&decision) {
            self.fell_back(decision, why.key());
        }
    }

    /// `wasted` is the time of the steps whose result is thrown away.
    pub(crate) fn ran_again(&self, job: &Job, why: &Fallback, wasted: Duration) {
        self.fell_back(
            format!("{job}: runs again ({}): {why}", why.key()),
            why.key(),
        );
        self.count_time(LOST, wasted);
    }

    /// Logs that a pass runs in one piece to give its messages a location. `wasted` is the time lost by that.
    pub(crate) fn needs_source(&self, job: &Job, wasted: Duration) {
        log::info!("{job}: runs in one piece, for its messages");
        self.count_time(LOST, wasted);
    }

    /// Logs how far a source was precompiled. Only its first pass is logged, since the passes mostly agree.
    pub(crate) fn precompiled(&self, source: &BString, extent: impl FnOnce() -> String) {
        if self.is_new(source) {
            log::info!("{source}: {}", extent());
        }
    }

    pub(crate) fn served(&self, job: &Job, stage: Stage, saved: Duration) {
        log::info!("{job}: {} hit", stage.name());
        self.count(&stage.event("hit"), 1);
        self.count_time(SAVED, saved);
    }

    pub(crate) fn missed(&self, job: &Job, stage: Stage) {
        log::info!("{job}: {} miss", stage.name());
        self.count(&stage.event("miss"), 1);
    }

    pub(crate) fn missed_because(&self, job: &Job, stage: Stage, why: &str) {
        log::info!("{job}: the {} is of no use: {why}", stage.name());
        self.missed(job, stage);
    }

    fn is_new(&self, subject: impl AsRef<[u8]>) -> bool {
        let mut said = self.said.lock().unwrap_or_else(PoisonError::into_inner);
        said.insert(subject.as_ref().into())
    }

    fn fell_back(&self, decision: String, key: &str) {
        self.note(&decision, key);
        self.first_fallback
            .get_or_init(|| Diagnostic::new(decision));
    }

    fn note(&self, decision: &str, key: &str) {
        log::info!("{decision}");
        self.count(&format!("{FALLBACK_PREFIX}{key}"), 1);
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
    pub(crate) fn of(store: &Store) -> Self {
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
            standby: tally(Stage::Standby),
            farm: FarmTally {
                sent: count(SENT),
                kept: count(KEPT),
                bytes_sent: count(BYTES_SENT),
                seconds_on_workers: count(ON_WORKERS) as f64 / 1000.0,
            },
            fallbacks,
            seconds_saved: count(SAVED) as f64 / 1000.0,
            seconds_lost: count(LOST) as f64 / 1000.0,
        }
    }
}
