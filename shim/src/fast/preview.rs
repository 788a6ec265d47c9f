//! What the speed-ups would do with a command, for `hipshim explain`.

use serde::Serialize;

use crate::run::fallback::Fallback;

/// What clang's list of jobs shows.
#[derive(Default)]
pub(crate) struct Preview {
    /// What keeps some pass from using the cache.
    pub uncached_because: Option<Fallback>,
    /// What keeps a clang from waiting for some pass.
    pub no_standby_because: Option<Fallback>,
    /// What keeps some GPU's kernels from being split into groups.
    pub unsplit_because: Option<Fallback>,
    /// One for each job, if there is a farm.
    pub farm: Vec<Placement>,
}

/// Where a job runs.
#[derive(Serialize)]
#[cfg_attr(windows, allow(dead_code))]
pub(crate) struct Placement {
    pub job: String,
    /// Which part of it goes to the farm.
    pub sent: Option<&'static str>,
    pub kept_because: Option<String>,
}
