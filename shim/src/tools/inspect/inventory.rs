//! A summary of a file's bundles. Similar bundles share an entry, so it stays small however many there are.

use std::collections::{BTreeMap, BTreeSet};

use bstr::BString;
use serde::Serialize;

use crate::fatbin::code::{Code, CodeFormat};
use crate::fatbin::contents::{Bundle, Image};
use crate::gpu::target::Target;

#[derive(Default)]
pub(super) struct Inventory {
    pub shapes: BTreeMap<Shape, Occurrences>,
    pub targets: BTreeMap<Target, TargetTotals>,
}

/// The properties of a bundle that decide which GPUs can load it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    pub offers: Vec<Offer>,
    /// The version of its header, if it is compressed.
    pub compression: Option<u16>,
}

/// The properties of an image that decide which GPUs can load it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Offer {
    pub target: Target,
    pub format: CodeFormat,
    pub version: Option<u32>,
    /// Known to have no kernel.
    pub is_empty: bool,
}

#[derive(Clone, Default)]
pub(super) struct Occurrences {
    pub count: u64,
    /// The first archive member with such a bundle.
    pub member: Option<BString>,
}

/// The images for one target, added up.
#[derive(Clone, Default, Serialize)]
pub(crate) struct TargetTotals {
    pub bundles: u64,
    pub formats: BTreeSet<CodeFormat>,
    pub code_object_versions: BTreeSet<u32>,
    pub size: u64,
    /// `None` if no image says.
    pub kernels: Option<u64>,
    /// How many of `kernels` the runtime will not find.
    #[serde(skip)]
    pub dropped_kernels: u64,
}

/// The target by which the runtime picks an image.
pub(crate) fn target_of(image: &Image<Code>) -> Target {
    Target::new(image.detail.own_target.as_ref().unwrap_or(&image.target))
}

impl Inventory {
    pub(super) fn add(&mut self, bundle: Bundle<Code>) {
        let mut offers = Vec::new();
        for image in &bundle.images {
            let code = &image.detail;
            let target = target_of(image);
            self.targets
                .entry(target.clone())
                .or_default()
                .add(TargetTotals {
                    bundles: 1,
                    formats: [code.format].into(),
                    code_object_versions: code.version.into_iter().collect(),
                    size: image.size,
                    kernels: code.kernel_count,
                    dropped_kernels: code.dropped_kernels,
                });
            offers.push(Offer {
                target,
                format: code.format,
                version: code.version,
                is_empty: code.kernel_count == Some(0),
            });
        }
        let shape = Shape {
            offers,
            compression: bundle.compression.map(|it| it.header_version),
        };
        let member = bundle.member;
        self.shapes
            .entry(shape)
            .or_default()
            .add(Occurrences { count: 1, member });
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (shape, occurrences) in other.shapes {
            self.shapes.entry(shape).or_default().add(occurrences);
        }
        for (target, totals) in other.targets {
            self.targets.entry(target).or_default().add(totals);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    pub(super) fn bundle_count(&self) -> u64 {
        self.shapes.values().map(|it| it.count).sum()
    }

    pub(super) fn has_relocatable_code(&self) -> bool {
        self.offers().any(|it| it.format == CodeFormat::Bitcode)
    }

    pub(super) fn may_have_kernels(&self) -> bool {
        self.offers().any(|offer| !offer.is_empty)
    }

    fn offers(&self) -> impl Iterator<Item = &Offer> {
        self.shapes.keys().flat_map(|shape| &shape.offers)
    }
}

impl Occurrences {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.member = self.member.take().or(other.member);
    }
}

impl TargetTotals {
    fn add(&mut self, other: Self) {
        self.bundles += other.bundles;
        self.dropped_kernels += other.dropped_kernels;
        self.formats.extend(other.formats);
        self.code_object_versions.extend(other.code_object_versions);
        self.size = self.size.saturating_add(other.size);
        if let Some(count) = other.kernels {
            self.kernels = Some(self.kernels.unwrap_or(0) + count);
        }
    }
}
