//! Whether one file's device code runs on one GPU, why not, and what to do about it.

use std::collections::BTreeSet;

use serde::Serialize;

use super::gpu::{Gpu, name_of, opposite};
use super::inventory::{Inventory, Occurrences, Shape};
use super::kpack::Kpack;
use super::matching::{self, Miss, Release, RuntimeRequirement};
use crate::base::{Diagnostic, Os};
use crate::gpu::target::Target;
use crate::machine::vars::{HSA_OVERRIDE_GFX_VERSION, HSA_XNACK};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Runs,
    /// Some bundles have code for the GPU, and others do not.
    Partly,
    Fails,
}

#[derive(Debug, Serialize)]
pub(crate) struct Verdict {
    pub gpu: String,
    pub outcome: Outcome,
    pub bundles_covered: u64,
    /// The targets of the images that the runtime would load.
    pub loads: BTreeSet<String>,
    #[serde(flatten)]
    pub explanation: Diagnostic,
}

/// The device code to be judged, and its circumstances.
pub(super) struct Case<'a> {
    pub inventory: &'a Inventory,
    /// Where that code is, if not in the file.
    pub kpack: Option<&'a Kpack>,
    pub runtime: Option<Release>,
    /// Whether the bundles are separate files, of which a library loads those for the GPU at hand.
    pub needs_only_one: bool,
    /// Whose shell a fix is written for.
    pub os: Os,
}

/// How one GPU fares with each bundle.
#[derive(Default)]
struct Coverage<'a> {
    covered: u64,
    loaded: BTreeSet<&'a Target>,
    missed: Vec<(Miss, &'a Shape, &'a Occurrences)>,
}

impl Case<'_> {
    pub(super) fn judge(&self, gpu: &Gpu) -> Verdict {
        let coverage = self.coverage(&gpu.target);
        let outcome = self.outcome(&coverage);
        let nearest_miss = coverage.missed.iter().max_by_key(|(miss, ..)| miss);
        let missing_archive = self.kpack.and_then(|kpack| kpack.missing_for(&gpu.target));
        let explanation = match (nearest_miss, missing_archive) {
            (Some((Miss::OtherProcessors, ..)), Some(missing_archive)) => missing_archive,
            (Some((miss, shape, occurrences)), _) if outcome != Outcome::Runs => {
                let explanation = self.explain_failure(&coverage, miss, gpu);
                let example = (outcome == Outcome::Partly).then(|| example(shape, occurrences));
                explanation.notes(example).fix(self.fix(miss, gpu))
            }
            _ => self.explain_success(&coverage, &gpu.target),
        };
        Verdict {
            gpu: gpu.target.to_string(),
            outcome,
            bundles_covered: coverage.covered,
            loads: coverage.loaded.iter().map(ToString::to_string).collect(),
            explanation,
        }
    }

    fn coverage(&self, gpu: &Target) -> Coverage<'_> {
        let mut coverage = Coverage::default();
        for (shape, occurrences) in &self.inventory.shapes {
            match matching::choose(shape, gpu, self.runtime) {
                Ok(offer) => {
                    coverage.covered += occurrences.count;
                    coverage.loaded.insert(&offer.target);
                }
                Err(miss) => coverage.missed.push((miss, shape, occurrences)),
            }
        }
        coverage
    }

    fn outcome(&self, coverage: &Coverage) -> Outcome {
        if coverage.covered == 0 {
            Outcome::Fails
        } else if coverage.missed.is_empty() || self.needs_only_one {
            Outcome::Runs
        } else {
            Outcome::Partly
        }
    }

    fn runs_on(&self, gpu: &Target) -> bool {
        self.outcome(&self.coverage(gpu)) == Outcome::Runs
    }

    fn explain_success(&self, coverage: &Coverage, gpu: &Target) -> Diagnostic {
        let loaded = list(coverage.loaded.iter().copied());
        let mut explanation = Diagnostic::new(if self.needs_only_one {
            let total = self.inventory.bundle_count();
            format!(
                "it has code for {loaded}, in {} of {total} bundles",
                coverage.covered
            )
        } else if self.inventory.has_relocatable_code() {
            format!("it has code for {loaded}, which is yet to be linked")
        } else {
            format!("it has code for {loaded}")
        });

        let needed = coverage.loaded.iter().flat_map(|target| &target.features);
        let unconfirmed: BTreeSet<_> = needed.filter(|it| !gpu.features.contains(it)).collect();
        for feature in unconfirmed {
            let note = format!("that code needs {feature}; see if rocminfo shows it for the GPU");
            explanation = explanation.note(note);
        }
        let needs_xnack = |target: &&Target| target.features.iter().any(|it| it == "xnack+");
        let has_lost_xnack = gpu.known().is_some_and(|it| it.has_lost_xnack());
        if has_lost_xnack && coverage.loaded.iter().any(needs_xnack) {
            explanation = explanation.note(format!(
                "that code needs xnack+, which runtimes since mid-2026 never turn on for {}",
                gpu.processor
            ));
        }
        let is_portable = |target: &&Target| target.is_generic() || target.is_spirv();
        if coverage.loaded.iter().any(is_portable) {
            let release = RuntimeRequirement::GenericTarget.first_release();
            explanation = explanation.note(format!("that code needs {release} or later"));
        }
        explanation
    }

    fn explain_failure(&self, coverage: &Coverage, miss: &Miss, gpu: &Gpu) -> Diagnostic {
        let cause = self.cause(miss, &gpu.target);
        if coverage.covered == 0 {
            return Diagnostic::new(cause);
        }
        let (covered, total) = (coverage.covered, self.inventory.bundle_count());
        let partly = Diagnostic::new(format!(
            "only {covered} of its {total} bundles can be loaded, so the others' kernels will fail"
        ));
        partly.notes((*miss != Miss::OtherProcessors).then_some(cause))
    }

    fn cause(&self, miss: &Miss, gpu: &Target) -> String {
        let processor = &gpu.processor;
        match miss {
            Miss::OtherProcessors => format!("it has no code for {processor}"),
            Miss::Feature(feature) => format!("its code for {processor} needs {feature}"),
            Miss::GenericBeforeVersion6 => "its generic code is older than code object v6".into(),
            Miss::Empty => format!("its code for {processor} has no kernels"),
            Miss::RuntimeTooOld(requirement) => {
                let runtime = self.runtime.map(|it| it.to_string()).unwrap_or_default();
                let what = match requirement {
                    RuntimeRequirement::Compression => "compressed code",
                    RuntimeRequirement::CompressionHeader3 => "a compressed bundle of version 3",
                    RuntimeRequirement::CodeObject6 => "code object v6",
                    RuntimeRequirement::GenericTarget => "generic code",
                    RuntimeRequirement::Spirv => "SPIR-V",
                };
                format!("its runtime is {runtime}, which cannot load {what}")
            }
        }
    }

    fn fix(&self, miss: &Miss, gpu: &Gpu) -> String {
        if gpu.is_overridden() && self.runs_on(&gpu.hardware) {
            return self.os.unset_command(HSA_OVERRIDE_GFX_VERSION);
        }
        let flag = Target::new(&gpu.target.processor).flag();
        let rebuild = match miss {
            Miss::OtherProcessors | Miss::Feature(_) => format!("rebuild it with {flag}"),
            Miss::Empty => format!("compile every -fgpu-rdc object with {flag}, and link again"),
            Miss::GenericBeforeVersion6 => "rebuild it with -mcode-object-version=6".to_owned(),
            Miss::RuntimeTooOld(requirement) => {
                let flag = match requirement {
                    RuntimeRequirement::Compression => "--no-offload-compress",
                    RuntimeRequirement::CompressionHeader3 => "COMPRESSED_BUNDLE_FORMAT_VERSION=2",
                    RuntimeRequirement::CodeObject6 => "-mcode-object-version=4",
                    RuntimeRequirement::GenericTarget | RuntimeRequirement::Spirv => &flag,
                };
                format!(
                    "rebuild it with {flag}, or for {} or later",
                    requirement.first_release()
                )
            }
        };
        match self.workaround(miss, gpu) {
            Some(workaround) => format!("{rebuild}, or {workaround}"),
            None => rebuild,
        }
    }

    /// A value of `HSA_XNACK` or `HSA_OVERRIDE_GFX_VERSION` with which the file would run
    /// unchanged. The runtime on Windows reads neither variable.
    fn workaround(&self, miss: &Miss, gpu: &Gpu) -> Option<String> {
        if self.os.is_windows() {
            return None;
        }
        match miss {
            Miss::Feature(feature) if name_of(feature) == "xnack" => {
                let mut switched = gpu.target.clone();
                switched.features.retain(|it| *it != opposite(feature));
                switched.features.push(feature.clone());
                let value = u8::from(feature.ends_with('+'));
                self.runs_on(&switched)
                    .then(|| format!("run it with {HSA_XNACK}={value}"))
            }
            Miss::OtherProcessors => {
                let version = self.version_to_pretend(&gpu.hardware)?;
                Some(format!(
                    "try {HSA_OVERRIDE_GFX_VERSION}={version}, which AMD does not support"
                ))
            }
            _ => None,
        }
    }

    /// For a Radeon GPU, the version of a target in the file that differs from the GPU only in its
    /// last digit.
    fn version_to_pretend(&self, gpu: &Target) -> Option<String> {
        let major = gpu.generation().filter(|major| (10..=12).contains(major))?;
        let (series, _) = gpu.processor.split_at_checked("gfx103".len())?;
        let minor = series.chars().last()?.to_digit(10)?;
        let stepping = (0..16).find(|&stepping| {
            let sibling = Target::from_version([major, minor, stepping]);
            self.runs_on(&Gpu::new(gpu, Some(&sibling), false).target)
        })?;
        Some(format!("{major}.{minor}.{stepping}"))
    }
}

fn example(shape: &Shape, occurrences: &Occurrences) -> String {
    let targets = list(shape.offers.iter().map(|offer| &offer.target));
    match &occurrences.member {
        _ if targets.is_empty() => "one of those is in none of the archives".to_owned(),
        Some(member) => format!("one of those is in {member}, and is built for {targets}"),
        None => format!("one of those is built for {targets}"),
    }
}

fn list<'a>(targets: impl Iterator<Item = &'a Target>) -> String {
    let names: Vec<String> = targets.map(Target::to_string).collect();
    names.join(", ")
}
