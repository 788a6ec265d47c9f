//! The code object version, on which clang, the device libraries and the runtime must agree.

use crate::backend::amd::install::bitcode::Bitcode;
use crate::clang::program::Clang;
use crate::gpu::target::Target;
use crate::hip::version::Version;
use crate::machine::Machine;

/// The code object version that goes with device libraries too old to have an ABI library.
pub(super) const WITHOUT_ABI_LIBRARY: u32 = 4;

/// The first version that can describe a generic target.
pub(crate) const FOR_GENERIC_TARGETS: u32 = 6;

pub(super) fn abi_library(version: u32) -> String {
    format!("oclc_abi_version_{version}00.bc")
}

/// Whether bitcode is too old for this clang's default version.
pub(crate) fn lacks_default(machine: &dyn Machine, clang: &Clang, bitcode: &Bitcode) -> bool {
    clang.capabilities.defaults_to_code_object_6 && !bitcode.has(machine, &abi_library(6))
}

/// The version that the runtime's own release builds by default, if clang and the bitcode have it.
pub(crate) fn choose(
    machine: &dyn Machine,
    clang: &Clang,
    bitcode: &Bitcode,
    hip: Option<&Version>,
    targets: &[Target],
) -> Option<u32> {
    let preferred: &[u32] = if targets.iter().any(Target::is_generic) {
        &[FOR_GENERIC_TARGETS]
    } else if !clang.capabilities.links_abi_library {
        &[4]
    } else if hip.is_some_and(|version| version.major >= 7) {
        &[6, 5, 4]
    } else if hip.is_some_and(|version| version.major >= 6) {
        &[5, 4, 6]
    } else {
        &[4, 5, 6]
    };
    let is_supported = |version: &u32| {
        let clang_has_it = *version < 6 || clang.capabilities.has_code_object_6;
        clang_has_it && bitcode.has(machine, &abi_library(*version))
    };
    let oldest = Some(WITHOUT_ABI_LIBRARY).filter(|it| preferred.contains(it));
    preferred.iter().copied().find(is_supported).or(oldest)
}
