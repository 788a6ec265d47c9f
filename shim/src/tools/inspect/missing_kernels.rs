//! Finds kernels that the host code registers but the device code lacks, and the reverse. Launching
//! such a kernel fails with "invalid device function".

use std::collections::{BTreeSet, HashSet};

use super::formats::registration;
use super::formats::scan::scan;
use super::inventory::{Inventory, TargetTotals, target_of};
use super::report::FileReport;
use super::verdict::Outcome;
use crate::base::Diagnostic;
use crate::base::demangle::demangle;
use crate::fatbin::code::{Code, CodeFormat, Depth};
use crate::fatbin::contents::Bundle;
use crate::fatbin::error::Result;
use crate::fatbin::file::Input;
use crate::fatbin::region::Region;
use crate::gpu::target::Target;

/// The names of this many kernels take about three milliseconds to read. With more, they are read
/// only if the numbers differ.
const ALWAYS_COMPARED: u64 = 500;

const NAMES_SHOWN: usize = 3;

/// One file's host code, and its device code for some targets.
struct Comparison<'a> {
    report: &'a FileReport,
    inventory: &'a Inventory,
    targets: BTreeSet<String>,
}

/// Compares the host's code with what each GPU would load, or with all the device code.
pub(super) fn find(
    report: &FileReport,
    inventory: &Inventory,
    has_host_code: bool,
) -> Vec<Diagnostic> {
    let verdicts = report.verdicts.iter();
    let running = verdicts.filter(|it| it.outcome == Outcome::Runs);
    let mut choices: BTreeSet<BTreeSet<String>> = running.map(|it| it.loads.clone()).collect();
    // Other GPUs' archives may not be installed.
    if report.verdicts.is_empty() && report.kpack.is_none() {
        choices.insert(inventory.targets.keys().map(Target::to_string).collect());
    }
    let unreadable = |error| Diagnostic::cannot("read the kernels of", &report.path, error);
    let mut problems = Vec::new();
    for targets in choices {
        let comparison = Comparison {
            report,
            inventory,
            targets,
        };
        let found = comparison.problem(has_host_code);
        problems.extend(found.unwrap_or_else(|error| Some(unreadable(error))));
    }
    problems
}

impl Comparison<'_> {
    fn problem(&self, has_host_code: bool) -> Result<Option<Diagnostic>> {
        if let Some((target, totals)) = self.chosen().find(|(_, it)| it.dropped_kernels > 0) {
            return Ok(Some(dropped(target, totals.dropped_kernels)));
        }
        if !has_host_code {
            return Ok(None);
        }
        let Some(input) = Input::open(&self.report.path)? else {
            return Ok(None);
        };
        if self.has_lost_its_table(input.region())? {
            return Ok(Some(unregistered()));
        }
        let missing = self.missing(input.region())?;
        if missing.is_empty() {
            return Ok(None);
        }
        let list = Vec::from_iter(self.targets.iter().cloned()).join(", ");
        let message = format!(
            "its code for {list} lacks {} of the kernels that the host registers",
            missing.len()
        );
        let names = missing
            .iter()
            .take(NAMES_SHOWN)
            .map(|name| format!("missing: {}", demangle(name)));
        let fix = "see that each is compiled for the GPU too, and that its -fgpu-rdc object is linked by hipcc";
        Ok(Some(Diagnostic::new(message).notes(names).fix(fix)))
    }

    /// An empty table is no fault if every kernel is in an object that registers its own kernels.
    fn has_lost_its_table(&self, file: Region) -> Result<bool> {
        if registration::in_table(file)? != Some(0) {
            return Ok(false);
        }
        let registered = registration::count(file, Some(&self.report.path))?;
        let mut held = self.chosen().filter_map(|(_, it)| named_kernels(it));
        Ok(held.any(|it| it > registered))
    }

    fn missing(&self, file: Region) -> Result<BTreeSet<String>> {
        let path = Some(&self.report.path);
        let held: Option<u64> = self.chosen().map(|(_, it)| named_kernels(it)).sum();
        let Some(held) = held.filter(|_| !self.targets.is_empty()) else {
            return Ok(BTreeSet::new());
        };
        let in_all: u64 = self
            .inventory
            .targets
            .values()
            .filter_map(|it| it.kernels)
            .sum();
        let registered = registration::count(file, path)?;
        if registered == 0 || (registered <= held && in_all > ALWAYS_COMPARED) {
            return Ok(BTreeSet::new());
        }

        let mut names: HashSet<String> = HashSet::new();
        registration::for_each_name(file, path, &mut |name| {
            names.insert(name.to_string());
        })?;
        let mut strike_out = |bundle: Bundle<Code>| {
            let images = bundle
                .images
                .iter()
                .filter(|it| self.targets.contains(&target_of(it).to_string()));
            for kernel in images.flat_map(|image| &image.detail.kernels) {
                names.remove(&kernel.symbol);
            }
        };
        match &self.report.kpack {
            Some(kpack) => kpack.scan(Depth::ListKernels, &mut strike_out)?,
            None => drop(scan(file, path, Depth::ListKernels, &mut strike_out)?),
        }
        Ok(names.into_iter().collect())
    }

    fn chosen(&self) -> impl Iterator<Item = (&Target, &TargetTotals)> {
        let all = self.inventory.targets.iter();
        all.filter(|(target, _)| self.targets.contains(&target.to_string()))
    }
}

/// `None` if some of that code does not name its kernels.
fn named_kernels(totals: &TargetTotals) -> Option<u64> {
    let mut formats = totals.formats.iter();
    let is_machine_code = formats.all(|it| *it == CodeFormat::CodeObject);
    let has_names = is_machine_code && !totals.code_object_versions.contains(&2);
    totals.kernels.filter(|_| has_names)
}

fn unregistered() -> Diagnostic {
    Diagnostic::new("the table that registers its kernels is empty")
        .note("lld's --gc-sections leaves it so")
        .fix("link it again with hipcc, or with -Wl,-z,nostart-stop-gc")
}

fn dropped(target: &Target, count: u64) -> Diagnostic {
    Diagnostic::new(format!(
        "the runtime will not find {count} of its kernels for {target}"
    ))
    .note(
        "it was linked in partitions with buffered printf, and the runtime reads only one of those",
    )
    .fix("link it again with hipcc, or with -flto-partitions=1")
}
