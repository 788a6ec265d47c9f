//! The fixed paths inside a directory made by `hipshim overlay`.

/// Marks the directory, and lists what we made in it.
pub(crate) const MANIFEST: &str = "share/hipshim/overlay.json";

/// What a compile looks at, to see whether the install has changed.
pub(crate) const WATCH_LIST: &str = "share/hipshim/watched.json";

/// The directory whose `clang` and `clang++` are links to our `hipcxx`.
pub(crate) const COMPILER_FRONT: &str = "lib/llvm/bin";

/// A link to the prefix of the real compiler, for which the links in [`COMPILER_FRONT`] stand in.
pub(crate) const COMPILER_PREFIX: &str = "libexec/hipshim/llvm";

/// A link to the toolkit, in an overlay for NVIDIA.
pub(crate) const TOOLKIT_ROOT: &str = "libexec/hipshim/cuda";

/// The default targets in an overlay for NVIDIA. They are kept out of `bin`, which may hold AMD's list.
pub(crate) const CUDA_TARGETS: &str = "libexec/hipshim/target.lst";

/// The program with which CMake finds C++ modules. `hipcxx` stands in for it too.
pub(crate) const SCANNER: &str = "clang-scan-deps";

/// The directory of the CMake package that an overlay puts before HIP's own.
pub(crate) const OWN_PACKAGE: &str = "cmake";
