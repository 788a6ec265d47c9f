//! What a pass may assume about floating-point numbers, after later options have overridden earlier ones.
//!
//! Clang obeys every option when it compiles the pass. But it picks the GPU's math library by the last of
//! `-ffast-math` and `-fno-fast-math` alone, even if a later option turns a part of fast math off.

use crate::clang::opt;
use crate::cmdline::{Arg, Name};

/// An option and its negation.
pub(super) type Switch = [Name; 2];

pub(super) const FAST_MATH: Switch = [opt::ffast_math, opt::fno_fast_math];
pub(super) const FINITE_MATH: Switch = [opt::ffinite_math_only, opt::fno_finite_math_only];
pub(super) const UNSAFE_MATH: Switch = [
    opt::funsafe_math_optimizations,
    opt::fno_unsafe_math_optimizations,
];
const APPROXIMATE_FUNCTIONS: Switch = [opt::fapprox_func, opt::fno_approx_func];

/// A relaxation of IEEE rules that a part of the GPU's math library relies on.
pub(super) struct Liberty {
    /// The relaxation is allowed only while all of these switches are on.
    parts: &'static [Switch],
    /// The switch that sets all the parts at once, as `-ffast-math` also does.
    whole: Switch,
    /// The values of `-ffp-model=` that leave the relaxation on.
    models: &'static [&'static str],
}

/// What `oclc_finite_only_on.bc` assumes.
pub(super) const FINITE: Liberty = Liberty {
    parts: &[
        [opt::fno_honor_infinities, opt::fhonor_infinities],
        [opt::fno_honor_nans, opt::fhonor_nans],
    ],
    whole: FINITE_MATH,
    models: &["aggressive"],
};

/// What `oclc_unsafe_math_on.bc` assumes.
pub(super) const UNSAFE: Liberty = Liberty {
    parts: &[
        APPROXIMATE_FUNCTIONS,
        [opt::fassociative_math, opt::fno_associative_math],
        [opt::freciprocal_math, opt::fno_reciprocal_math],
        [opt::fno_signed_zeros, opt::fsigned_zeros],
        [opt::fno_trapping_math, opt::ftrapping_math],
    ],
    whole: UNSAFE_MATH,
    models: &["aggressive", "fast"],
};

/// What clang's headers assume when they call the hardware's `sin` and `exp` under `-ffast-math`.
pub(super) const APPROXIMATE: Liberty = Liberty {
    parts: &[APPROXIMATE_FUNCTIONS],
    ..UNSAFE
};

impl Liberty {
    /// Whether the arguments of one pass leave any part of the relaxation turned off.
    pub(super) fn is_taken_back(&self, args: &[Arg]) -> bool {
        self.parts.iter().any(|part| {
            let last_word = args.iter().rev().find_map(|arg| self.setting(*part, arg));
            last_word == Some(false)
        })
    }

    pub(super) fn is_touched_by(&self, arg: &Arg) -> bool {
        let touches = |part: &Switch| self.setting(*part, arg).is_some();
        self.parts.iter().any(touches)
    }

    /// Whether an option turns one part on or off.
    fn setting(&self, part: Switch, arg: &Arg) -> Option<bool> {
        let name = match arg.name()? {
            opt::ffp_model_EQ if self.models.iter().any(|it| arg.value() == *it) => return None,
            opt::ffp_model_EQ => return Some(false),
            opt::ffp_exception_behavior_EQ if arg.value() != "ignore" => opt::ftrapping_math,
            name => name,
        };
        let mut switches = [FAST_MATH, self.whole, part].into_iter();
        let [on, _] = switches.find(|switch| switch.contains(&name))?;
        Some(name == on)
    }
}
