//! `HIPSHIM_VERSION`: checks the named roots against it, or picks the newest install that fits.
//!
//! It matches HIP's version or the ROCm release, which differ in TheRock.

use std::cmp::Reverse;

use super::find::check_unambiguous;
use super::inventory::FoundHip;
use super::release;
use super::root::Hip;
use super::version::Version;
use crate::base::{Diagnostic, Result};
use crate::machine::{Machine, Origin, Sourced, advice, vars};

/// The version that is asked for, and the installs to choose from.
pub(crate) struct Wanted<'a> {
    pub machine: &'a dyn Machine,
    pub numbers: &'a [u64],
    pub inventory: &'a dyn Fn() -> Vec<FoundHip>,
}

impl Wanted<'_> {
    /// `roots` are HIP's and ROCm's, as far as they are named.
    pub(crate) fn check_named_roots<'r>(
        &self,
        roots: impl Iterator<Item = &'r Sourced>,
    ) -> Result<()> {
        for (index, root) in roots.enumerate() {
            let version = Hip::in_named_root(self.machine, root).version;
            let fits = match &version {
                _ if self.is_wanted_release(root) => true,
                Some(version) => version.starts_with(self.numbers),
                // Beside a named HIP, the ROCm root may hold just the device libraries.
                None => index > 0,
            };
            if !fits {
                return Err(self.conflict(root, version));
            }
        }
        Ok(())
    }

    fn is_wanted_release(&self, root: &Sourced) -> bool {
        let release = release::of_root(self.machine, &root.path);
        release.is_some_and(|numbers| numbers.starts_with(self.numbers))
    }

    pub(crate) fn is_hip_of_wanted_release(&self, version: &Version) -> bool {
        let entries = (self.inventory)();
        let mut with_this_hip = entries
            .iter()
            .filter(|it| it.hip.version.as_ref() == Some(version));
        with_this_hip.any(|entry| self.is_wanted_release(&entry.root))
    }

    pub(crate) fn newest_match(&self) -> Result<Sourced> {
        let fits = |version: &Version| version.starts_with(self.numbers);
        let fits_hip = |entry: &FoundHip| entry.hip.version.as_ref().is_some_and(fits);
        let mut entries = (self.inventory)();
        // A match on HIP's version beats a match on the release, since HIP 7.1 is in both ROCm 7.1
        // and ROCm 7.9.
        if entries.iter().any(fits_hip) {
            entries.retain(fits_hip);
        } else {
            entries.retain(|entry| self.is_wanted_release(&entry.root));
        }

        let age = |entry: &FoundHip| {
            let version = entry.hip.version.as_ref();
            Reverse(version.map(|version| (version.release(), version.patch)))
        };
        let Some(newest) = entries.into_iter().min_by_key(age) else {
            let unset = self.machine.os().unset_command(vars::HIPSHIM_VERSION);
            let error = self.refusal("matches no install");
            return Err(error.fix(format!("ask for an installed version, or {unset}")));
        };
        check_unambiguous(self.machine, &newest.root)?;
        Ok(Sourced {
            path: newest.root.path,
            origin: Origin::Variable(vars::HIPSHIM_VERSION),
        })
    }

    pub(crate) fn conflict(&self, named: &Sourced, version: Option<Version>) -> Diagnostic {
        let version = match version {
            Some(version) => format!("HIP {version}"),
            None => "of unknown version".to_owned(),
        };
        self.refusal(&format!("does not match {named}, which is {version}"))
            .fix(advice::withdraw(self.machine.os(), &named.origin))
    }

    /// The error lists the installs that exist.
    fn refusal(&self, problem: &str) -> Diagnostic {
        let numbers: Vec<String> = self.numbers.iter().map(u64::to_string).collect();
        let describe = |FoundHip { root, hip }: FoundHip| {
            Some(format!("found HIP {} in '{}'", hip.version?, root.path))
        };
        let entries = (self.inventory)();
        Diagnostic::new(format!("HIPSHIM_VERSION={} {problem}", numbers.join(".")))
            .notes(entries.into_iter().filter_map(describe))
    }
}
