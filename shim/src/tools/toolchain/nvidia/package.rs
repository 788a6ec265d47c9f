//! An overlay's own CMake package. For NVIDIA, the targets of HIP's package are empty.

use crate::machine::overlay::OWN_PACKAGE;

pub(super) const READS_TARGETS: &str = include_str!("targets.cmake");

// The overlay's links to two directories of the toolkit.
pub(super) const HEADERS: &str = "libexec/hipshim/cuda-headers";
pub(super) const LIBRARIES: &str = "libexec/hipshim/cuda-libraries";

/// The package's files. CMake searches their directory before `lib`, where HIP's own package is.
pub(super) fn files() -> Vec<(String, String)> {
    let config = include_str!("hip-config.cmake")
        .replace("@TARGETS@\n", READS_TARGETS)
        .replace("@HEADERS@", HEADERS)
        .replace("@LIBRARIES@", LIBRARIES);
    let version = include_str!("hip-config-version.cmake").to_owned();
    vec![
        (format!("{OWN_PACKAGE}/hip-config.cmake"), config),
        (format!("{OWN_PACKAGE}/hip-config-version.cmake"), version),
    ]
}
