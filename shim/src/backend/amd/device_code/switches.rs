//! The options that choose a target's control libraries and its wavefront size.

use super::math::{self, FAST_MATH, FINITE_MATH, Liberty, Switch, UNSAFE_MATH};
use crate::clang::table::forwarded;
use crate::clang::{opt, triple};
use crate::cmdline::{Arg, Query};
use crate::gpu::target::Target;

const FLUSH_DENORMALS: Switch = [
    opt::fgpu_flush_denormals_to_zero,
    opt::fno_gpu_flush_denormals_to_zero,
];
const ROUNDED_SQRT: Switch = [
    opt::fhip_fp32_correctly_rounded_divide_sqrt,
    opt::fno_hip_fp32_correctly_rounded_divide_sqrt,
];
const WAVE64: Switch = [opt::mwavefrontsize64, opt::mno_wavefrontsize64];
const ALL: [Switch; 6] = [
    FLUSH_DENORMALS,
    FAST_MATH,
    UNSAFE_MATH,
    FINITE_MATH,
    ROUNDED_SQRT,
    WAVE64,
];

/// The switches that one target's pass sees.
pub(crate) struct Switches<'a> {
    target: &'a Target,
    args: Vec<Arg>,
}

pub(super) fn is_switch(arg: &Arg) -> bool {
    arg.is_any(ALL.as_flattened())
}

impl<'a> Switches<'a> {
    pub(crate) fn read(all_args: &[Arg], target: &'a Target) -> Self {
        let id = target.to_string();
        let mut args = Vec::new();
        for arg in all_args {
            let scope = arg.joined_value();
            let is_for_target =
                arg.is(opt::Xarch_) && (scope == id.as_str() || triple::is_amdgpu(scope));
            if is_for_target || arg.is(opt::Xarch_device) {
                args.extend(forwarded(arg));
            } else if is_switch(arg)
                || math::UNSAFE.is_touched_by(arg)
                || math::FINITE.is_touched_by(arg)
            {
                args.push(arg.clone());
            }
        }
        Self { target, args }
    }

    fn get(&self, [on, off]: Switch, default: bool) -> bool {
        self.args.switch(on, off).unwrap_or(default)
    }

    /// `None` for a target that we do not know.
    pub(crate) fn wavefront_size(&self) -> Option<u32> {
        self.target.generation()?;
        let is_wave32 = self.target.supports_wave32() && !self.get(WAVE64, false);
        Some(if is_wave32 { 32 } else { 64 })
    }

    /// Whether clang would link the `on` variant of this switch's control library.
    fn is_assumed(&self, switch: Switch) -> bool {
        self.get(FAST_MATH, false) || self.get(switch, false)
    }

    fn is_allowed(&self, switch: Switch, liberty: &Liberty) -> bool {
        self.is_assumed(switch) && !liberty.is_taken_back(&self.args)
    }

    /// Whether clang would pick a fast-math library although a later option turns that relaxation off.
    pub(super) fn mislead_clang(&self) -> bool {
        let mut liberties = [(UNSAFE_MATH, math::UNSAFE), (FINITE_MATH, math::FINITE)].into_iter();
        liberties.any(|(switch, it)| self.is_assumed(switch) && it.is_taken_back(&self.args))
    }

    /// Whether clang's headers would use approximate functions although a later option turns them off.
    pub(crate) fn mislead_headers(&self) -> bool {
        self.get(FAST_MATH, false) && math::APPROXIMATE.is_taken_back(&self.args)
    }

    /// The control libraries in link order: the stem of each, and whether its `on` variant is taken.
    pub(super) fn control_libraries(&self) -> [(&'static str, bool); 5] {
        let flushes_by_default = self.target.flushes_denormals_by_default();
        [
            ("daz_opt", self.get(FLUSH_DENORMALS, flushes_by_default)),
            ("unsafe_math", self.is_allowed(UNSAFE_MATH, &math::UNSAFE)),
            ("finite_only", self.is_allowed(FINITE_MATH, &math::FINITE)),
            ("correctly_rounded_sqrt", self.get(ROUNDED_SQRT, true)),
            ("wavefrontsize64", self.wavefront_size() == Some(64)),
        ]
    }
}
