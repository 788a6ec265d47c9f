//! A library's values of Spack's variant `amdgpu_target`, from its own device code.

use std::collections::HashMap;

use bstr::BString;

use crate::base::{Diagnostic, Path, Result};
use crate::gpu::target::Target;
use crate::machine::Machine;
use crate::tools::inspect::examine::{Outline, outline};

/// The variant's values. Spack refuses any other.
const VALUES: &str = "gfx701 gfx801 gfx802 gfx803 gfx900 gfx900:xnack- gfx902 gfx904 gfx906 \
    gfx906:xnack- gfx908 gfx908:xnack- gfx909 gfx90a gfx90a:xnack- gfx90a:xnack+ gfx90c gfx940 \
    gfx941 gfx942 gfx950 gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 \
    gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 \
    gfx1201 gfx1250 gfx1251";

/// The packages with that variant whose library has the package's name.
const PLAIN: &str = "hipblas hipblaslt hipfft hiprand hipsolver hipsparse hipsparselt migraphx rccl \
    rocalution rocblas rocdecode rocfft rocprofiler-sdk rocrand rocsolver rocsparse rpp";
/// The packages whose library has a different name.
const RENAMED: [(&str, &str); 2] = [
    ("composable-kernel", "libdevice_gemm_operations.a"),
    ("miopen-hip", "libMIOpen.so"),
];
/// The header-only packages, which work on any GPU.
const HEADERS: [&str; 4] = ["hipcub", "rocprim", "rocthrust", "rocwmma"];

/// The libraries of one root. Each is read once.
pub(super) struct Libraries<'a> {
    machine: &'a dyn Machine,
    dir: Path,
    read: HashMap<BString, Result<Outline>>,
}

impl<'a> Libraries<'a> {
    pub(super) fn in_root(machine: &'a dyn Machine, root: &Path) -> Self {
        Self {
            machine,
            dir: root.join("lib"),
            read: HashMap::new(),
        }
    }

    /// Empty for a package without the variant.
    pub(super) fn targets_of(&mut self, package: &str) -> Result<Vec<&'static str>> {
        let renamed = RENAMED.iter().find(|it| it.0 == package);
        let file = match renamed {
            Some((_, file)) => (*file).to_owned(),
            None if PLAIN.split(' ').any(|it| it == package) => format!("lib{package}.so"),
            None if HEADERS.contains(&package) => return Ok(VALUES.split(' ').collect()),
            None => return Ok(Vec::new()),
        };
        let unknown = |cause: String| {
            Diagnostic::new(format!("the targets of {package} are left out: {cause}"))
                .fix("add amdgpu_target=... to its spec, or no package can ask it for a GPU")
        };
        let served = self
            .served_by(file.as_bytes())
            .map_err(|it| unknown(it.message))?;
        if served.is_empty() {
            return Err(unknown("Spack knows none of them".to_owned()));
        }
        Ok(served)
    }

    /// The GPUs that a library supports. A library without kernels, such as hipBLAS, supports the
    /// GPUs that all its dependencies support.
    fn served_by(&mut self, file: &[u8]) -> Result<Vec<&'static str>> {
        let own = self.outline(file)?;
        let mut holders = vec![own.targets];
        if holders[0].is_empty() {
            for needed in &own.needed {
                if self.machine.is_file(&self.dir.join(needed)) {
                    holders.push(self.outline(needed)?.targets);
                }
            }
        }
        holders.retain(|targets| !targets.is_empty());
        let is_served = |value: &&str| {
            let gpu = Target::new(value);
            let serves = |built: &Target| built.is_spirv() || built.overlaps(&gpu);
            holders.iter().all(|targets| targets.iter().any(serves))
        };
        Ok(VALUES.split(' ').filter(is_served).collect())
    }

    fn outline(&mut self, file: &[u8]) -> Result<Outline> {
        let path = self.machine.resolved_or_same(&self.dir.join(file));
        let entry = self.read.entry(path.to_word());
        entry
            .or_insert_with(|| outline(self.machine, &path))
            .clone()
    }
}
