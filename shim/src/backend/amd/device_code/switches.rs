//! The options that choose a target's control libraries and its wavefront size.

use crate::clang::opt;
use crate::clang::table::forwarded;
use crate::cmdline::{Arg, Name, Query};
use crate::gpu::target::Target;

/// An option and its negation.
type Switch = [Name; 2];

const FLUSH_DENORMALS: Switch = [
    opt::fgpu_flush_denormals_to_zero,
    opt::fno_gpu_flush_denormals_to_zero,
];
const FAST_MATH: Switch = [opt::ffast_math, opt::fno_fast_math];
const UNSAFE_MATH: Switch = [
    opt::funsafe_math_optimizations,
    opt::fno_unsafe_math_optimizations,
];
const FINITE_MATH: Switch = [opt::ffinite_math_only, opt::fno_finite_math_only];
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
pub struct Switches<'a> {
    target: &'a Target,
    args: Vec<Arg>,
}

/// A library that exists in an `on` and an `off` variant.
pub struct ControlLibrary {
    stem: &'static str,
    is_on: bool,
}

pub fn is_switch(arg: &Arg) -> bool {
    arg.is_any(ALL.as_flattened())
}

impl<'a> Switches<'a> {
    pub fn read(all_args: &[Arg], target: &'a Target) -> Self {
        let id = target.to_string();
        let mut args = Vec::new();
        for arg in all_args {
            let is_for_target = arg.is(opt::Xarch_) && arg.joined_value() == id.as_str();
            if is_for_target || arg.is(opt::Xarch_device) {
                args.extend(forwarded(arg));
            } else if is_switch(arg) {
                args.push(arg.clone());
            }
        }
        Self { target, args }
    }

    fn get(&self, [on, off]: Switch, default: bool) -> bool {
        self.args.switch(on, off).unwrap_or(default)
    }

    /// `None` for a target that we do not know.
    pub fn wavefront_size(&self) -> Option<u32> {
        self.target.generation()?;
        let is_wave32 = self.target.supports_wave32() && !self.get(WAVE64, false);
        Some(if is_wave32 { 32 } else { 64 })
    }

    /// In link order.
    pub fn control_libraries(&self) -> [ControlLibrary; 5] {
        let is_fast = self.get(FAST_MATH, false);
        let flushes_by_default = self.target.flushes_denormals_by_default();
        let library = |stem: &'static str, is_on: bool| ControlLibrary { stem, is_on };
        [
            library("daz_opt", self.get(FLUSH_DENORMALS, flushes_by_default)),
            library("unsafe_math", is_fast || self.get(UNSAFE_MATH, false)),
            library("finite_only", is_fast || self.get(FINITE_MATH, false)),
            library("correctly_rounded_sqrt", self.get(ROUNDED_SQRT, true)),
            library("wavefrontsize64", self.wavefront_size() == Some(64)),
        ]
    }
}

impl ControlLibrary {
    pub fn file(&self) -> String {
        self.variant(self.is_on)
    }

    pub fn opposite_file(&self) -> String {
        self.variant(!self.is_on)
    }

    fn variant(&self, is_on: bool) -> String {
        let state = if is_on { "on" } else { "off" };
        format!("oclc_{}_{state}.bc", self.stem)
    }
}
