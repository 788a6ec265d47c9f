//! The headers that are known to mean the same when they are precompiled: clang's, the C++
//! library's and ROCm's. The tests compare builds that use them with plain ones.

use bstr::{BString, ByteSlice};

use crate::clang::job::Job;
use crate::fast::jobs::search::HeaderSearch;

/// The trusted libraries' subdirectories of a system include directory. rocRAND is left out: it has GPU
/// variables that its host code may use.
const ROCM_LIBRARIES: [&str; 7] = [
    "hip",
    "hipblas",
    "hipblas-common",
    "hipcub",
    "rocblas",
    "rocprim",
    "thrust",
];

/// Each path ends with a slash.
pub(super) struct Trust {
    trusted: Vec<BString>,
    system: Vec<BString>,
}

impl Trust {
    pub(super) fn of(job: &Job, search: &HeaderSearch) -> Self {
        let directory = |path: &[u8]| BString::from([path, b"/"].concat());
        let system: Vec<BString> = search
            .system()
            .iter()
            .map(|it| directory(it.text()))
            .collect();
        let cxx_library = job
            .values("-internal-isystem")
            .filter(|it| it.contains_str("/c++/"));
        let mut trusted: Vec<BString> = cxx_library
            .chain(job.values("-resource-dir"))
            .map(directory)
            .collect();
        for parent in &system {
            let of_rocm = |name: &str| directory(&[parent.as_slice(), name.as_bytes()].concat());
            trusted.extend(ROCM_LIBRARIES.map(of_rocm));
        }
        Self { trusted, system }
    }

    /// A system header that a trusted header includes, such as one of the C library's, is trusted too.
    pub(super) fn covers(&self, file: &[u8], has_trusted_includer: bool) -> bool {
        let is_in = |directories: &[BString]| directories.iter().any(|it| file.starts_with(it));
        is_in(&self.trusted) || (has_trusted_includer && is_in(&self.system))
    }
}
