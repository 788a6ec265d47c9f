//! Finds the kernels that the host's code registers and the device code lacks, and the reverse. A
//! launch of one fails with "invalid device function".

use std::collections::{BTreeSet, HashSet};

use super::formats::registration;
use super::formats::scan::scan;
use super::inventory::{Inventory, TargetTotals, target_of};
use super::kpack::Kpack;
use crate::base::demangle::demangle;
use crate::base::{Diagnostic, Path};
use crate::fatbin::code::{Code, CodeFormat, Depth};
use crate::fatbin::contents::Bundle;
use crate::fatbin::error::Result;
use crate::fatbin::file::Input;
use crate::gpu::target::Target;

/// The names of this many kernels take about three milliseconds to read. With more, they are read
/// only if the numbers differ.
const ALWAYS_COMPARED: u64 = 500;

const NAMES_SHOWN: usize = 3;

/// One file's host code and device code.
pub struct Comparison<'a> {
    pub path: &'a Path,
    pub inventory: &'a Inventory,
    pub kpack: Option<&'a Kpack>,
    pub has_host_code: bool,
}

impl Comparison<'_> {
    /// Looks into the images for these targets.
    pub fn problem(&self, targets: &BTreeSet<String>) -> Result<Option<Diagnostic>> {
        let is_dropped = |(target, totals): &(&Target, &TargetTotals)| {
            totals.dropped_kernels > 0 && targets.contains(&target.to_string())
        };
        if let Some((target, totals)) = self.inventory.targets.iter().find(is_dropped) {
            return Ok(Some(dropped(target, totals.dropped_kernels)));
        }
        if !self.has_host_code {
            return Ok(None);
        }
        if self.has_lost_its_table(targets)? {
            return Ok(Some(unregistered()));
        }
        let missing = self.missing(targets)?;
        if missing.is_empty() {
            return Ok(None);
        }
        let list = Vec::from_iter(targets.iter().cloned()).join(", ");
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

    /// A table may be empty by right, if all kernels are in objects that register their own.
    fn has_lost_its_table(&self, targets: &BTreeSet<String>) -> Result<bool> {
        let Some(input) = Input::open(self.path)? else {
            return Ok(false);
        };
        let file = input.region();
        if registration::in_table(file)? != Some(0) {
            return Ok(false);
        }
        let held = |target: &String| self.kernel_count(&BTreeSet::from([target.clone()]));
        let registered = registration::count(file, Some(self.path))?;
        Ok(targets.iter().filter_map(held).any(|it| it > registered))
    }

    fn missing(&self, targets: &BTreeSet<String>) -> Result<BTreeSet<String>> {
        let (Some(held), Some(input)) = (self.kernel_count(targets), Input::open(self.path)?)
        else {
            return Ok(BTreeSet::new());
        };
        let file = input.region();
        let in_all: u64 = self
            .inventory
            .targets
            .values()
            .filter_map(|it| it.kernels)
            .sum();
        let registered = registration::count(file, Some(self.path))?;
        if registered == 0 || (registered <= held && in_all > ALWAYS_COMPARED) {
            return Ok(BTreeSet::new());
        }

        let mut names: HashSet<String> = HashSet::new();
        registration::for_each_name(file, Some(self.path), &mut |name| {
            names.insert(name.to_string());
        })?;
        let mut strike_out = |bundle: Bundle<Code>| {
            let images = bundle
                .images
                .iter()
                .filter(|it| targets.contains(&target_of(it).to_string()));
            for kernel in images.flat_map(|image| &image.detail.kernels) {
                names.remove(&kernel.symbol);
            }
        };
        match self.kpack {
            Some(kpack) => kpack.scan(Depth::ListKernels, &mut strike_out)?,
            None => drop(scan(
                file,
                Some(self.path),
                Depth::ListKernels,
                &mut strike_out,
            )?),
        }
        Ok(names.into_iter().collect())
    }

    /// `None` if some of that code does not name its kernels.
    fn kernel_count(&self, targets: &BTreeSet<String>) -> Option<u64> {
        let chosen = self
            .inventory
            .targets
            .iter()
            .filter(|(target, _)| targets.contains(&target.to_string()));
        let counts = chosen.map(|(_, totals)| {
            let is_machine_code = totals
                .formats
                .iter()
                .all(|it| *it == CodeFormat::CodeObject);
            totals
                .kernels
                .filter(|_| is_machine_code && !totals.code_object_versions.contains(&2))
        });
        counts.sum::<Option<u64>>().filter(|_| !targets.is_empty())
    }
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
