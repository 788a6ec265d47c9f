//! All chosen kernels of some files, with what they add up to.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use super::column::Column;
use super::names::Name;
use super::reading::{Found, Notes, Reader};
use crate::base::json::as_text;
use crate::base::{Path, Result};
use crate::fatbin::code::Depth;
use crate::fatbin::metadata::Kernel;
use crate::gpu::target::Target;

/// Below this, compression saves too little to mention.
const WORTH_COMPRESSING: u64 = 1 << 20;

pub(crate) struct Survey {
    code_objects: Vec<Found>,
    pub notes: Notes,
}

/// One kernel for one target.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub name: &'a Name,
    pub kernel: &'a Kernel,
    pub place: &'a Found,
}

/// The code objects for one target, added up.
#[derive(Serialize)]
pub(crate) struct TargetSum<'a> {
    #[serde(serialize_with = "as_text")]
    pub target: &'a Target,
    pub code_objects: u64,
    pub kernels: u64,
    pub size_on_disk: u64,
    pub size_unpacked: u64,
}

/// The instances of one template for all targets, added up.
#[derive(Serialize)]
pub(crate) struct TemplateSum {
    pub name: String,
    /// An instance that is built for several targets counts once.
    pub instances: u64,
    pub code_size: u64,
}

impl Survey {
    pub(crate) fn of(reader: &Reader, paths: &[Path]) -> Result<Self> {
        let all = Mutex::new(Vec::new());
        let notes = reader.read(paths, Depth::MeasureKernels, &|found| {
            all.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(found);
            Ok(())
        })?;
        let mut code_objects = all.into_inner().unwrap_or_else(PoisonError::into_inner);
        code_objects.sort_by_key(|it| it.rank);
        Ok(Self {
            code_objects,
            notes,
        })
    }

    /// In the order of the files.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.code_objects.iter().flat_map(|place| {
            let kernels = place.kernels.iter();
            kernels.map(move |(name, kernel)| Row {
                name,
                kernel,
                place,
            })
        })
    }

    pub(crate) fn sorted(&self, column: Column) -> Vec<Row<'_>> {
        let mut rows = Vec::from_iter(self.rows());
        rows.sort_by(|first, second| first.compare(second, column));
        rows
    }

    pub(crate) fn has_several_files(&self) -> bool {
        let mut files = self.code_objects.iter().map(|it| it.rank.0);
        files.next()
            != files
                .next_back()
                .or(self.code_objects.first().map(|it| it.rank.0))
    }

    /// The oldest GPU first.
    pub(crate) fn targets(&self) -> Vec<TargetSum<'_>> {
        let mut sums = BTreeMap::new();
        for found in &self.code_objects {
            let target = &found.target;
            let sum = sums
                .entry((target.generation(), target))
                .or_insert(TargetSum {
                    target,
                    code_objects: 0,
                    kernels: 0,
                    size_on_disk: 0,
                    size_unpacked: 0,
                });
            sum.code_objects += 1;
            sum.kernels += found.kernels.len() as u64;
            sum.size_on_disk += found.stored_size;
            sum.size_unpacked += found.size;
        }
        sums.into_values().collect()
    }

    /// The largest first.
    pub(crate) fn templates(&self) -> Vec<TemplateSum> {
        let mut instances: HashMap<*const Name, (&Name, u64)> = HashMap::new();
        for row in self.rows() {
            let (_, size) = instances.entry(row.name).or_insert((row.name, 0));
            *size = size.saturating_add(row.kernel.code_size.unwrap_or(0));
        }
        let mut sums: BTreeMap<String, (u64, u64)> = BTreeMap::new();
        for (name, size) in instances.into_values() {
            if let Some(template) = name.template() {
                let sum = sums.entry(template).or_default();
                *sum = (sum.0 + 1, sum.1.saturating_add(size));
            }
        }
        let sum = |(name, (instances, code_size))| TemplateSum {
            name,
            instances,
            code_size,
        };
        let mut templates = Vec::from_iter(sums.into_iter().map(sum));
        templates.sort_by_key(|it| Reverse(it.code_size));
        templates
    }

    /// How many bytes `--offload-compress` would work on, if that is worth it.
    pub(crate) fn compressible_size(&self) -> Option<u64> {
        let plain = self
            .code_objects
            .iter()
            .filter(|it| it.stored_size == it.size);
        Some(plain.map(|it| it.size).sum()).filter(|size| *size >= WORTH_COMPRESSING)
    }
}

impl Row<'_> {
    /// The worst comes first.
    pub(super) fn compare(&self, other: &Self, column: Column) -> Ordering {
        let target = |row: &Self| (row.place.target.generation(), &row.place.target);
        match column {
            Column::Name => self.name.text().cmp(other.name.text()),
            Column::Target => target(self).cmp(&target(other)),
            _ => column.rank(self.kernel).cmp(&column.rank(other.kernel)),
        }
    }
}
