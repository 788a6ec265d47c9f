//! Cuts the number of jobs that we ask of the compiler down to what the machine has room for.

use bstr::BString;

use crate::machine::Machine;
use crate::plan::Plan;

/// The compiler's share of the machine. The user's other hipshim processes see it while this value lives.
#[cfg_attr(windows, allow(dead_code))]
pub(super) struct Share {
    asked: BString,
    granted: BString,
    #[cfg(unix)]
    _load: crate::process::load::Load,
}

impl Share {
    /// `None` unless hipshim added the jobs option. Also `None` under a launcher or a compiler cache,
    /// whose key would change with the number.
    #[cfg(unix)]
    pub(super) fn take(machine: &dyn Machine, plan: &Plan) -> Option<Self> {
        let option = plan.workload.driver.jobs_option;
        let changes = plan.arguments.changes.iter();
        let mut added = changes.flat_map(|it| &it.edit.words);
        let asked = added.find(|it| it.starts_with(option.as_bytes()));
        let is_keyed = plan.launcher.is_some() || plan.steps.cache_digest.is_some();
        let asked = asked.filter(|_| !is_keyed)?;
        let count: usize = crate::base::text::parse(&asked[option.len()..])?;

        let load = crate::process::load::Load::of(machine);
        let wanted = if count == 0 { usize::MAX } else { count };
        let granted = wanted.min(load.room()).max(1);
        // The compiler can use at most one job for each target.
        let target_count = plan.targets.as_ref().map_or(granted, |it| it.ids.len());
        load.declare(granted.min(target_count));
        load.keep_through_exec();
        log::info!("the compiler runs {granted} job(s) at a time");
        Some(Self {
            asked: asked.clone(),
            granted: format!("{option}{granted}").into(),
            _load: load,
        })
    }

    #[cfg(windows)]
    pub(super) fn take(_: &dyn Machine, _: &Plan) -> Option<Self> {
        None
    }

    pub(super) fn apply(&self, arguments: &mut [BString]) {
        if let Some(word) = arguments.iter_mut().rfind(|it| **it == self.asked) {
            word.clone_from(&self.granted);
        }
    }
}
