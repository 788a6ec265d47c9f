//! ROCm's libraries and tools, by their names in Spack.

use crate::base::Path;
use crate::machine::Machine;

/// Packages whose headers, library, CMake package or program have the package's own name.
const PLAIN: [&str; 30] = [
    "hipblas",
    "hipblas-common",
    "hipblaslt",
    "hipcub",
    "hipfft",
    "hipfort",
    "hipify-clang",
    "hiprand",
    "hipsolver",
    "hipsparse",
    "hipsparselt",
    "migraphx",
    "rccl",
    "rocalution",
    "rocblas",
    "rocdecode",
    "rocfft",
    "rocjpeg",
    "rocm-core",
    "rocminfo",
    "rocprim",
    "rocprofiler-register",
    "rocprofiler-sdk",
    "rocrand",
    "rocshmem",
    "rocsolver",
    "rocsparse",
    "rocthrust",
    "rocwmma",
    "rpp",
];

/// The other packages, each with the name that its headers, library, CMake package or program have.
const RENAMED: [(&str, &str); 10] = [
    ("amdsmi", "amd_smi"),
    ("comgr", "amd_comgr"),
    ("composable-kernel", "composable_kernel"),
    ("hip-tensor", "hiptensor"),
    ("miopen-hip", "miopen"),
    ("rocm-cmake", "rocmcmakebuildtools"),
    ("rocm-smi-lib", "rocm_smi"),
    ("rocprofiler-dev", "rocprofiler"),
    ("rocthrust", "thrust/rocthrust_version.hpp"),
    ("roctracer-dev", "roctracer"),
];

/// Where a prefix has its headers and its CMake packages.
pub(crate) const INTERFACE_DIRS: [&str; 4] = ["include", "lib/cmake", "lib64/cmake", "share/cmake"];

/// The packages that a prefix holds, sorted.
pub(crate) fn held_by(machine: &dyn Machine, prefix: &Path) -> Vec<&'static str> {
    let has = |part: &str| {
        let in_interface = INTERFACE_DIRS.map(|dir| format!("{dir}/{part}"));
        let others = [
            format!("lib/lib{part}.so"),
            format!("bin/{part}"),
            format!("share/{part}/cmake"),
        ];
        in_interface
            .iter()
            .chain(&others)
            .any(|it| machine.exists(&prefix.join(it)))
    };
    let all = PLAIN.into_iter().map(|name| (name, name)).chain(RENAMED);
    let mut held: Vec<&str> = all
        .filter(|(_, part)| has(part))
        .map(|(name, _)| name)
        .collect();
    held.sort_unstable();
    held.dedup();
    held
}
