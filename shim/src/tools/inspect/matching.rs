//! The HIP runtime's rules for picking the image of a bundle that a GPU gets.

use std::fmt;

use super::gpu::{opposite, supports};
use super::inventory::{Offer, Shape};
use crate::fatbin::code::CodeFormat;
use crate::gpu::target::Target;

const FIRST_VERSION_WITH_GENERIC_TARGETS: u32 = 6;

/// A runtime's version, as far as its file's name tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Release {
    pub major: u32,
    pub minor: Option<u32>,
}

/// What a runtime must be new enough to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RuntimeRequirement {
    Compression,
    CodeObject6,
    GenericTarget,
    Spirv,
    CompressionHeader3,
}

/// Why a bundle has nothing for a GPU. Later variants are nearer misses.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Miss {
    OtherProcessors,
    /// The code needs this feature, such as `xnack+`.
    Feature(String),
    GenericBeforeVersion6,
    RuntimeTooOld(RuntimeRequirement),
    /// The image has no kernel, though others of its bundle do, or no code at all.
    Empty,
}

/// How well an image fits a GPU. The runtime prefers the earlier variants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Generic,
    Spirv,
}

pub(super) fn choose<'a>(
    shape: &'a Shape,
    gpu: &Target,
    runtime: Option<Release>,
) -> Result<&'a Offer, Miss> {
    let mut candidates: Vec<(Fit, &Offer)> = Vec::new();
    for offer in &shape.offers {
        candidates.extend(fit(&offer.target, gpu).map(|fit| (fit, offer)));
    }
    candidates.sort_by_key(|(fit, _)| *fit);

    let mut nearest = Miss::OtherProcessors;
    for (fit, offer) in candidates {
        match obstacle(shape, offer, fit, gpu, runtime) {
            Some(miss) => nearest = nearest.max(miss),
            None if lost_its_kernels(shape, offer) => return Err(Miss::Empty),
            None => return Ok(offer),
        }
    }
    Err(nearest)
}

/// Whether code for `built` is meant for this processor, features aside.
pub(crate) fn is_meant_for(built: &Target, gpu: &Target) -> bool {
    fit(built, gpu).is_some()
}

fn fit(built: &Target, gpu: &Target) -> Option<Fit> {
    if built.processor == gpu.processor {
        Some(Fit::Exact)
    } else if gpu.belongs_to(built) {
        Some(Fit::Generic)
    } else {
        built.is_spirv().then_some(Fit::Spirv)
    }
}

fn obstacle(
    shape: &Shape,
    offer: &Offer,
    fit: Fit,
    gpu: &Target,
    runtime: Option<Release>,
) -> Option<Miss> {
    let conflicts = |it: &&String| gpu.features.contains(&opposite(it)) || !supports(gpu, it);
    if let Some(feature) = offer.target.features.iter().find(conflicts) {
        return Some(Miss::Feature(feature.clone()));
    }
    let is_before_6 = |version| version < FIRST_VERSION_WITH_GENERIC_TARGETS;
    if fit == Fit::Generic && offer.version.is_some_and(is_before_6) {
        return Some(Miss::GenericBeforeVersion6);
    }
    let requirement = RuntimeRequirement::newest_in(shape, offer, fit)?;
    runtime?
        .is_before(requirement.first_release())
        .then_some(Miss::RuntimeTooOld(requirement))
}

/// Whether an image is empty by mistake, as after a link for a target that the objects were not built for.
fn lost_its_kernels(shape: &Shape, offer: &Offer) -> bool {
    let has_kernels = |it: &Offer| it.format == CodeFormat::CodeObject && !it.is_empty;
    let is_blank = offer.version.is_none();
    offer.is_empty && (is_blank || shape.offers.iter().any(has_kernels))
}

impl RuntimeRequirement {
    fn newest_in(shape: &Shape, offer: &Offer, fit: Fit) -> Option<Self> {
        match fit {
            _ if shape.compression >= Some(3) => Some(Self::CompressionHeader3),
            Fit::Spirv => Some(Self::Spirv),
            Fit::Generic => Some(Self::GenericTarget),
            Fit::Exact if offer.version >= Some(6) => Some(Self::CodeObject6),
            Fit::Exact => shape.compression.map(|_| Self::Compression),
        }
    }

    /// The oldest runtime that can meet the requirement. If `minor` is `None`, the first releases
    /// of that major version may fail too.
    pub(super) fn first_release(self) -> Release {
        let (major, minor) = match self {
            Self::Compression | Self::CodeObject6 => (6, None),
            Self::GenericTarget | Self::Spirv => (6, Some(4)),
            Self::CompressionHeader3 => (7, None),
        };
        Release { major, minor }
    }
}

impl Release {
    /// Compares only the major versions, unless both minor versions are known.
    fn is_before(self, other: Self) -> bool {
        match (self.minor, other.minor) {
            (Some(own), Some(minor)) => (self.major, own) < (other.major, minor),
            _ => self.major < other.major,
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.minor {
            Some(minor) => write!(formatter, "HIP {}.{minor}", self.major),
            None => write!(formatter, "HIP {}", self.major),
        }
    }
}
