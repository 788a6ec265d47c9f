//! A kernel's figures, and how to sort by each.

use std::cmp::Reverse;

use clap::ValueEnum;

use crate::fatbin::metadata::Kernel;

/// A figure's heading, and its value if that is known.
pub(crate) type Figure = (&'static str, fn(&Kernel) -> Option<u64>);

pub(crate) const SCRATCH: &str = "scratch";

pub(crate) const FIGURES: [Figure; 9] = [
    ("VGPRs", |it| Some(it.vgprs)),
    ("AGPRs", |it| Some(it.agprs)),
    ("SGPRs", |it| Some(it.sgprs)),
    ("V-spills", |it| Some(it.vgpr_spills)),
    ("S-spills", |it| Some(it.sgpr_spills)),
    ("LDS", |it| Some(it.lds)),
    (SCRATCH, |it| Some(it.scratch)),
    ("occupancy", |it| it.occupancy),
    ("size", |it| it.code_size),
];

/// What `--sort` takes.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Column {
    #[value(alias = "registers")]
    Vgprs,
    Agprs,
    Sgprs,
    Spills,
    VSpills,
    SSpills,
    #[value(alias = "shared")]
    Lds,
    Scratch,
    Occupancy,
    Size,
    Target,
    #[value(alias = "kernel")]
    Name,
}

impl Column {
    /// A sort key that puts the worst kernel first. `Row::compare` sorts by `Target` and `Name` itself.
    pub(super) fn rank(self, kernel: &Kernel) -> Reverse<u64> {
        Reverse(match self {
            Self::Vgprs => kernel.vgprs,
            Self::Agprs => kernel.agprs,
            Self::Sgprs => kernel.sgprs,
            Self::Spills => kernel.vgpr_spills.saturating_add(kernel.sgpr_spills),
            Self::VSpills => kernel.vgpr_spills,
            Self::SSpills => kernel.sgpr_spills,
            Self::Lds => kernel.lds,
            Self::Scratch => kernel.scratch,
            Self::Occupancy => kernel.occupancy.map_or(0, |it| u64::MAX - it),
            Self::Size => kernel.code_size.unwrap_or(0),
            Self::Target | Self::Name => 0,
        })
    }
}
