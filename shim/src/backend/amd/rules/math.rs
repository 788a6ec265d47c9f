//! When a later option turns off a part of `-ffast-math` on the host, turns it off on the GPU too.
//!
//! An explicit list of device libraries does most of that. This rule covers clang's own pick, and
//! its headers.

use super::context::Context;
use crate::backend::amd::device_code::is_clang_misled;
use crate::backend::amd::device_code::switches::Switches;
use crate::base::Result;
use crate::clang::opt;
use crate::clang::table::for_device_passes;
use crate::cmdline::{Edit, Name, Place};

/// Turns off every option that makes clang pick a fast-math library.
const NO_LIBERTIES: [&str; 3] = [
    "-fno-fast-math",
    "-fno-finite-math-only",
    "-fno-unsafe-math-optimizations",
];

const APPROXIMATION: &[Name] = &[
    opt::fgpu_approx_transcendentals,
    opt::fno_gpu_approx_transcendentals,
];

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let Some(selection) = context.targets.filter(|_| call.builds_device()) else {
        return Ok(Vec::new());
    };
    let targets = &selection.targets;
    if !context.device_code.is_explicit() && is_clang_misled(call, targets) {
        let why = "clang picks the math library here, and would overlook a later math option";
        let words = NO_LIBERTIES.iter().flat_map(|it| ["-Xarch_device", it]);
        return Ok(vec![Place::Back.repair(words, why)]);
    }
    let approximates = |target| Switches::read(call.seen(), target).mislead_headers();
    let is_chosen = || for_device_passes(call.seen()).any(|(_, it)| it.is_any(APPROXIMATION));
    if !targets.iter().any(approximates) || is_chosen() {
        return Ok(Vec::new());
    }
    let why = "a later option takes back the approximate functions of -ffast-math";
    let words = ["-fno-cuda-approx-transcendentals"];
    Ok(vec![Place::Back.repair(words, why)])
}
