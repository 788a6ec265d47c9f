//! The part of an install that every vendor has: HIP, and the ROCm root around it.

use crate::base::{Path, Result};
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::cmdline::{Arg, Name};
use crate::hip::candidates::RootSearch;
use crate::hip::find::find;
use crate::hip::inventory::{self, FoundHip};
use crate::hip::rejected::RejectedCandidates;
use crate::hip::root::{Hip, has_same_headers};
use crate::hip::version::Version;
use crate::hip::wanted::Wanted;
use crate::hip::{own_overlay, watch};
use crate::machine::origin::Source;
use crate::machine::{Guess, Machine, Origin, Sourced, overlay, vars};

/// The parts that are named. Detection finds the rest. A backend names only those that it has.
#[derive(Clone, Default)]
pub(crate) struct Request {
    pub rocm: Option<Sourced>,
    pub hip: Option<Sourced>,
    pub library: Option<Sourced>,
    pub bitcode: Option<Sourced>,
    pub clang: Option<Sourced>,
    /// The CUDA toolkit.
    pub toolkit: Option<Sourced>,
    /// The directory under which the default places are looked for.
    pub sysroot: Option<Path>,
    /// From `--hip-version`, which overrides the version file.
    pub declared_version: Option<Version>,
    /// The leading numbers of the HIP version that `HIPSHIM_VERSION` asks for.
    pub wanted_version: Option<Vec<u64>>,
    /// The overlay that holds the running program. `None` also when detection is to ignore that overlay.
    pub own_overlay: Option<Path>,
    /// The compiler that a first detection found. Set when its config files call for a second detection.
    pub settled_clang: Option<Clang>,
}

/// Each part is a `Result` of its own: a missing part is only an error for a command that needs it.
pub(crate) struct HipInstall {
    pub request: Request,
    /// The ROCm root that was named or discovered.
    pub rocm: Option<Sourced>,
    pub hip: Result<Hip>,
    pub rejected: RejectedCandidates,
}

impl Request {
    /// The roots that flags and variables name. The first that is set wins.
    pub(super) fn for_roots(
        machine: &dyn Machine,
        flag: impl Fn(Name) -> Option<Sourced>,
    ) -> Result<Self> {
        let settings = machine.settings();
        let by_flag = flag(opt::rocm_path_EQ).filter(|it| !is_of_earlier_module(machine, it));
        Ok(Self {
            rocm: by_flag.or(settings.rocm_path.clone()),
            hip: flag(opt::hip_path_EQ).or(settings.hip_path.clone()),
            sysroot: settings.sysroot.clone(),
            wanted_version: settings.wanted_version.clone()?,
            own_overlay: own_overlay::find(machine),
            ..Self::default()
        })
    }

    /// The directory that holds the system's `opt` and `usr`.
    pub(crate) fn system_root(&self, machine: &dyn Machine) -> Path {
        self.sysroot.clone().unwrap_or_else(|| machine.path("/"))
    }

    /// Every HIP that is named or can be found.
    pub(super) fn inventory(&self, search: &RootSearch) -> Vec<FoundHip> {
        inventory::all(search, self.hip.iter().chain(&self.rocm).cloned().collect())
    }

    /// The ROCm candidates, in the order in which they are tried.
    pub(super) fn candidates(&self, search: &RootSearch) -> Vec<Sourced> {
        match &self.rocm {
            Some(named) => vec![named.clone()],
            None => search.candidates().collect(),
        }
    }

    pub(super) fn adopt_overlay(&mut self, machine: &dyn Machine) {
        let Some(root) = &self.own_overlay else {
            return;
        };
        let is_superseded = |named: &mut Sourced| own_overlay::supersedes(machine, root, named);
        self.hip.take_if(is_superseded);
        self.rocm.take_if(is_superseded);
        if self.rocm.is_none() && self.wanted_version.is_none() {
            // Drop a setting that names the overlay's own compiler. Detection then finds that
            // compiler through the root, and so knows of the overlay's stand-ins for it.
            let real_tools = root.join(overlay::COMPILER_PREFIX).join("bin");
            self.clang
                .take_if(|named| machine.same_file(&named.path, &real_tools));
            self.rocm = Some(Sourced::guess(root.clone(), Guess::OwnOverlay));
        }
    }

    /// Applies `HIPSHIM_VERSION`: names the ROCm root, unless a root is named already.
    pub(super) fn choose_version(
        &mut self,
        machine: &dyn Machine,
        inventory: fn(&dyn Machine, &Self) -> Vec<FoundHip>,
        check_other_parts: fn(&Wanted, &Self) -> Result<()>,
    ) -> Result<()> {
        let Some(numbers) = &self.wanted_version else {
            return Ok(());
        };
        let wanted = Wanted {
            machine,
            numbers,
            inventory: &|| inventory(machine, self),
        };
        wanted.check_named_roots(self.hip.iter().chain(&self.rocm))?;
        check_other_parts(&wanted, self)?;
        if self.hip.is_none() && self.rocm.is_none() {
            self.rocm = Some(wanted.newest_match()?);
        }
        Ok(())
    }
}

impl HipInstall {
    pub(super) fn find(
        request: Request,
        search: &RootSearch,
        mut rejected: RejectedCandidates,
    ) -> Self {
        let mut rocm = request.rocm.clone();
        let hip = find(search, request.hip.as_ref(), &mut rocm, &mut rejected);
        let hip = hip.and_then(|hip| watch::check(search.machine, &hip.root.path).map(|()| hip));
        Self {
            request,
            rocm,
            hip,
            rejected,
        }
    }

    /// The root to report as `ROCM_PATH`. HIP's stands in when only that is known.
    pub(crate) fn root(&self) -> Result<&Sourced> {
        match &self.rocm {
            Some(root) => Ok(root),
            None => Ok(&self.hip()?.root),
        }
    }

    pub(crate) fn hip(&self) -> Result<&Hip> {
        self.hip.as_ref().map_err(Clone::clone)
    }

    /// The version that the compiler is told.
    pub(crate) fn version(&self) -> Option<&Version> {
        let declared = self.request.declared_version.as_ref();
        declared.or(self.installed_version())
    }

    pub(crate) fn installed_version(&self) -> Option<&Version> {
        self.hip.as_ref().ok()?.version.as_ref()
    }
}

/// Whether `root` was put in an append variable by another install's module, which was loaded
/// before hipshim's. Such a root is ignored, since hipshim's variables name every part.
pub(super) fn is_of_earlier_module(machine: &dyn Machine, root: &Sourced) -> bool {
    let settings = machine.settings();
    let is_appended = matches!(
        root.origin,
        Origin::Flag(
            _,
            Source::Variable(vars::HIPCC_COMPILE_FLAGS_APPEND | vars::HIPCC_LINK_FLAGS_APPEND)
        )
    );
    let is_other = |pinned: &Sourced| !has_same_headers(machine, &pinned.path, &root.path);
    is_appended && settings.is_pinned && settings.hip_path.as_ref().is_some_and(is_other)
}

/// The path that a flag names.
pub(super) fn named_by(machine: &dyn Machine, name: Name, arg: &Arg) -> Sourced {
    let mut path = machine.path(arg.value());
    // Such a path is usually `<CFGDIR>/../../..`, which no message should show.
    if matches!(arg.source(), Source::ConfigFile { .. }) {
        path = machine.resolved_or_same(&path);
    }
    let origin = Origin::Flag(name.bare(), arg.source().clone());
    Sourced { path, origin }
}
