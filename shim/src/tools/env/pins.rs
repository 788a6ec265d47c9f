//! The paths that pin an install, whatever language they are written in.

use std::collections::BTreeSet;

use bstr::BString;

use crate::backend::install::Request;
use crate::base::{Os, Path, Result};
use crate::hip::own_overlay::{is_overlay, source_root};
use crate::hip::version::Version;
use crate::machine::{Machine, vars};
use crate::tools::toolchain::Conventions;
use crate::tools::toolchain::{PlannedOverlay, Toolchain};

const HIPCXX: &str = "HIPCXX";

/// The subdirectories of a root that other environment modules put into variables.
const NAMED_PLACES: [&str; 6] = [
    "lib",
    "llvm/bin",
    "lib/llvm/bin",
    "amdgcn/bitcode",
    "hip",
    "hsa",
];

/// Everything that a format may need. All paths are absolute.
pub(crate) struct Pins {
    pub os: Os,
    pub platform: &'static Conventions,
    /// The variables that choose each part.
    pub variables: Vec<(&'static str, Path)>,
    /// Further variables, for shells and modules.
    pub values: Vec<(&'static str, BString)>,
    /// The names in `variables` and `values` whose values follow from `ROCM_PATH`.
    pub implied: Vec<&'static str>,
    /// Each way in which a variable may spell a part of this install.
    pub own_dirs: BTreeSet<BString>,
    /// The help text of a module file.
    pub help: Vec<String>,
    /// Whether the root's own `bin/hipcc` is ours.
    pub has_our_hipcc: bool,
    /// Entries for the front of search lists; a later one goes before an earlier one.
    pub prepended: Vec<(&'static str, Path)>,
    pub root: Path,
    pub hip: Path,
    /// The real compiler: clang or nvcc.
    pub compiler: Path,
    pub version: Option<Version>,
    pub resource_compiler: Option<Path>,
    programs: Path,
}

impl Pins {
    pub(crate) fn of(
        machine: &dyn Machine,
        toolchain: &dyn Toolchain,
        planned: Option<&PlannedOverlay>,
    ) -> Result<Self> {
        let install = toolchain.install();
        let overlay = planned.map(|it| &it.dir);
        let hip = machine.absolute(overlay.unwrap_or(&install.hip()?.root.path));
        let root = machine.absolute(overlay.unwrap_or(&install.root()?.path));
        // Tools take the directory above the hipcc on PATH for the root.
        let programs = if overlay.is_some() || is_overlay(machine, &root) {
            root.join("bin")
        } else {
            machine.own_dir()?
        };
        let compiler = machine.absolute(toolchain.compiler()?);
        let mut parts = toolchain.pins(planned)?;
        parts.prepended.push((vars::PATH, programs.clone()));
        parts.prepended.dedup();
        if !toolchain.conventions().has_rocm_compiler {
            // CMake's HIP language would take the nvcc on PATH.
            let hipcxx = programs.join(machine.os().program("hipcxx"));
            parts.values.push((HIPCXX, hipcxx.to_word()));
        }
        let roots = vec![
            (vars::ROCM_PATH, root.clone()),
            (vars::HIP_PATH, hip.clone()),
            (vars::HIPSHIM_PINNED_ROCM_PATH, root.clone()),
        ];
        Ok(Self {
            os: machine.os(),
            platform: toolchain.conventions(),
            variables: [roots, parts.variables].concat(),
            values: parts.values,
            implied: implied(toolchain, planned, machine.same_file(&root, &hip))?,
            own_dirs: own_dirs(machine, toolchain, planned)?,
            help: Vec::new(),
            has_our_hipcc: machine.same_file(&root.join("bin"), &programs),
            prepended: parts.prepended,
            root,
            hip,
            compiler,
            version: install.version().cloned(),
            resource_compiler: parts.resource_compiler,
            programs,
        })
    }

    /// The variables that a build has to be given.
    pub(super) fn variable_names(&self) -> impl Iterator<Item = &'static str> {
        let names = self.variables.iter().map(|(name, _)| *name);
        [vars::HIP_PLATFORM].into_iter().chain(names)
    }

    /// One of our own programs.
    pub(super) fn program(&self, name: &str) -> Path {
        self.programs.join(self.os.program(name))
    }
}

fn implied(
    toolchain: &dyn Toolchain,
    planned: Option<&PlannedOverlay>,
    is_one_root: bool,
) -> Result<Vec<&'static str>> {
    // An overlay has every part.
    let named = planned.map_or_else(|| toolchain.source(), |_| Ok(Request::default()))?;
    let variables = [
        (vars::HIP_PATH, is_one_root || named.hip.is_none()),
        (vars::HIP_LIB_PATH, named.library.is_none()),
        (vars::HIP_CLANG_PATH, named.clang.is_none()),
        (vars::HIP_DEVICE_LIB_PATH, named.bitcode.is_none()),
        (vars::HSA_PATH, true),
        (vars::ROCM_HOME, true),
    ];
    let if_implied = |(name, is_implied): (_, bool)| is_implied.then_some(name);
    Ok(variables.into_iter().filter_map(if_implied).collect())
}

fn own_dirs(
    machine: &dyn Machine,
    toolchain: &dyn Toolchain,
    planned: Option<&PlannedOverlay>,
) -> Result<BTreeSet<BString>> {
    let install = toolchain.install();
    let mut roots = vec![
        install.root()?.path.clone(),
        install.hip()?.root.path.clone(),
    ];
    roots.extend(source_root(machine, &roots[0]));
    let mut dirs = roots.clone();
    for root in &roots {
        let places = NAMED_PLACES.iter().map(|it| root.join(it));
        dirs.extend(places.filter(|it| machine.is_dir(it)));
    }
    dirs.extend(toolchain.pins(None)?.variables.into_iter().map(|it| it.1));
    dirs.extend_from_slice(
        planned.map_or(&machine.settings().dependency_prefixes, |it| &it.prefixes),
    );

    let mut spellings = Vec::new();
    for dir in dirs {
        spellings.push(machine.absolute(&dir));
        spellings.extend(machine.resolve(&dir));
    }
    if let Some(overlay) = planned {
        spellings.push(overlay.dir.clone());
        let parts = toolchain.pins(planned)?.variables;
        spellings.extend(parts.into_iter().map(|it| it.1));
    }
    Ok(spellings.iter().map(|it| it.text().into()).collect())
}
