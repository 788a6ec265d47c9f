//! Makes each decision of the speed-ups visible: in `HIPSHIM_LOG`, and in the cache's statistics.

use std::collections::BTreeMap;

use super::fallback::Fallback;
use super::strategy::Speedups;
use crate::cache::statistics::Statistics;
use crate::cache::store::Store;
use crate::clang::job::Job;

const HIT: &str = "hit";
const MISS: &str = "miss";
const FALLBACK_PREFIX: &str = "fallback:";

/// Logs always, and counts when there is a cache to count in.
pub struct Journal {
    statistics: Option<Statistics>,
}

/// What has been counted since the cache was last cleared.
pub struct Totals {
    pub hits: u64,
    pub misses: u64,
    /// By [`Fallback::key`].
    pub fallbacks: BTreeMap<String, u64>,
}

impl Journal {
    pub fn of(speedups: &Speedups) -> Self {
        let cache = speedups.cache.as_ref();
        let store = cache.map(|cache| Store::within(&cache.folder, cache.limit));
        let statistics = store.filter(Store::is_private).map(|it| it.statistics());
        Self { statistics }
    }

    pub fn command_fell_back(&self, why: &Fallback) {
        log::info!("plain path ({}): {why}", why.key());
        // Links and plain C have nothing to speed up, and should not pay for a write.
        if *why != Fallback::NoHipSource {
            self.count_fallback(why);
        }
    }

    pub fn pass_fell_back(&self, job: &Job, why: &Fallback) {
        log::info!("{job}: no precompiled header ({}): {why}", why.key());
        self.count_fallback(why);
    }

    pub fn looked_up(&self, job: &Job, is_hit: bool) {
        let event = if is_hit { HIT } else { MISS };
        log::info!("{job}: cache {event}");
        self.count(event);
    }

    fn count_fallback(&self, why: &Fallback) {
        self.count(&format!("{FALLBACK_PREFIX}{}", why.key()));
    }

    fn count(&self, event: &str) {
        if let Some(statistics) = &self.statistics
            && let Err(error) = statistics.record(event)
        {
            log::info!("cannot count '{event}': {error}");
        }
    }
}

impl Totals {
    pub fn of(store: &Store) -> Self {
        let counts = store.statistics().counts();
        let mut fallbacks = BTreeMap::new();
        for (event, count) in &counts {
            if let Some(key) = event.strip_prefix(FALLBACK_PREFIX) {
                fallbacks.insert(key.to_owned(), *count);
            }
        }
        Self {
            hits: counts.get(HIT).copied().unwrap_or(0),
            misses: counts.get(MISS).copied().unwrap_or(0),
            fallbacks,
        }
    }
}
