//! How many waves of a kernel fit on one SIMD. `lit-tests/inspect/occupancy.test` compares the
//! result with clang's remark.
//!
//! Clang's formula differs between versions. A kernel gets the formula of the clang that compiled it.

use super::target::Target;

/// What a kernel reserves.
pub(crate) struct Demand {
    /// Vector registers, in the blocks that the kernel descriptor counts.
    pub vgpr_blocks: u64,
    pub sgprs: u64,
    /// In bytes, for each work-group.
    pub lds: u64,
    pub wavefront_size: u64,
    pub max_workgroup_size: u64,
    /// Whether a work-group may span both compute units of a pair.
    pub spans_pair: bool,
    /// The major version of its compiler, if that is stated.
    pub clang: Option<u32>,
}

/// From this clang on, a work-group may be smaller than the kernel allows.
const FIRST_WITH_SMALL_GROUPS: u32 = 20;
/// From this clang on, the trap handler's scalar registers count, and shared memory is rounded up.
const FIRST_WITH_RESERVES: u32 = 23;
const FIRST_WITH_RDNA_LDS_STEP: u32 = 24;
const TRAP_SGPRS: u64 = 16;

/// What a processor offers to waves of one size.
struct Supply {
    /// On one SIMD.
    waves: u64,
    vgprs: u64,
    vgprs_in_block: u64,
    /// The hardware hands out this many at a time.
    vgpr_step: u64,
    /// These three are shared by the work-groups of one compute unit, or of a pair.
    simds: u64,
    lds: u64,
    barriers: u64,
    /// Shared memory is handed out in pieces of this size.
    lds_step: u64,
}

/// Processors with 50% more vector registers.
const WITH_MORE_VGPRS: &str = "gfx1100 gfx1101 gfx1151 gfx1200 gfx1201 gfx12-generic";
/// Processors whose vector and accumulation registers share one register file.
const WITH_UNIFIED_VGPRS: &str = "gfx90a gfx940 gfx941 gfx942 gfx950 gfx9-4-generic";

/// `None` for a processor whose limits are not known.
pub(crate) fn waves_per_simd(target: &Target, demand: &Demand) -> Option<u64> {
    let generation = target.known().and(target.generation())?;
    let supply = Supply::of(&target.processor, generation, demand)?;
    let vgprs = (demand.vgpr_blocks * supply.vgprs_in_block).next_multiple_of(supply.vgpr_step);
    let by_vgprs = supply.vgprs.checked_div(vgprs)?;
    let by_sgprs = by_sgprs(generation, demand);
    let by_workgroups = supply.by_workgroups(demand)?;
    Some(
        supply
            .waves
            .min(by_vgprs)
            .min(by_sgprs)
            .min(by_workgroups)
            .max(1),
    )
}

fn by_sgprs(generation: u32, demand: &Demand) -> u64 {
    let sgprs = demand.sgprs.clamp(1, 512);
    match (generation, sgprs) {
        (10.., _) => u64::MAX,
        _ if demand.clang >= Some(FIRST_WITH_RESERVES) => {
            800 / (sgprs.next_multiple_of(16) + TRAP_SGPRS)
        }
        (_, ..=80) => 10,
        (_, ..=88) => 9,
        (_, ..=100) => 8,
        _ => 7,
    }
}

impl Supply {
    fn of(processor: &str, generation: u32, demand: &Demand) -> Option<Self> {
        let is_among = |names: &str| names.split(' ').any(|it| it == processor);
        let gcn = Self {
            waves: 10,
            vgprs: 256,
            vgprs_in_block: 4,
            vgpr_step: 4,
            simds: 4,
            lds: 64 << 10,
            barriers: 16,
            lds_step: if processor == "gfx950" { 1280 } else { 512 },
        };
        if is_among(WITH_UNIFIED_VGPRS) {
            return Some(Self {
                waves: 8,
                vgprs: 512,
                vgprs_in_block: 8,
                vgpr_step: 8,
                lds: if processor == "gfx950" {
                    160 << 10
                } else {
                    gcn.lds
                },
                ..gcn
            });
        }
        if generation == 9 || processor == "gfx803" {
            return Some(gcn);
        }
        if processor.starts_with("gfx125") || processor == "gfx12-5-generic" {
            return Some(Self {
                waves: 16,
                vgprs: 1024,
                vgprs_in_block: 16,
                vgpr_step: 16,
                lds: 320 << 10,
                lds_step: 2048,
                ..gcn
            });
        }
        if !(10..=12).contains(&generation) {
            return None;
        }
        let is_first_rdna = processor.starts_with("gfx101") || processor == "gfx10-1-generic";
        let (waves, vgprs, vgpr_step) = match (is_first_rdna, is_among(WITH_MORE_VGPRS)) {
            (true, _) => (20, 1024, 8),
            (_, true) => (16, 1536, 24),
            _ => (16, 1024, 16),
        };
        // A wave of 64 takes two lanes' worth of each register.
        let width = if demand.wavefront_size == 64 { 2 } else { 1 };
        let units = if demand.spans_pair { 2 } else { 1 };
        Some(Self {
            waves,
            vgprs: vgprs / width,
            vgprs_in_block: 8 / width,
            vgpr_step: vgpr_step / width,
            simds: 2 * units,
            lds: gcn.lds * units,
            barriers: gcn.barriers * units,
            lds_step: match demand.clang {
                Some(FIRST_WITH_RDNA_LDS_STEP..) if !is_first_rdna => 1024,
                _ => gcn.lds_step,
            },
        })
    }

    /// Only whole work-groups fit. Each takes its shared memory, and a barrier unless it is one wave.
    fn by_workgroups(&self, demand: &Demand) -> Option<u64> {
        let slots = self.waves * self.simds;
        let step = if demand.clang >= Some(FIRST_WITH_RESERVES) {
            self.lds_step
        } else {
            1
        };
        let by_lds = self.lds / demand.lds.checked_next_multiple_of(step)?.max(1);
        let with_size = |waves: u64| {
            let by_barriers = if waves == 1 { slots } else { self.barriers };
            waves * (slots / waves).min(by_barriers).min(by_lds)
        };
        let most_waves = demand
            .max_workgroup_size
            .div_ceil(demand.wavefront_size.max(1));
        let (smallest, largest) = (
            with_size(1),
            with_size(Some(most_waves).filter(|it| *it > 0)?),
        );
        let best = match demand.clang {
            Some(..FIRST_WITH_SMALL_GROUPS) => largest,
            _ if largest >= smallest => largest,
            // Take as many of the smallest work-groups as fit, and grow each to fill the free wave slots.
            _ => smallest * (slots / smallest).min(most_waves),
        };
        Some(best.div_ceil(self.simds))
    }
}
