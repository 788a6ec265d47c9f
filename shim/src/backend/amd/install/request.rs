//! What the user's flags and variables say about the install. The first that is set wins.

use super::release::roots_around;
use crate::backend::amd::invocation::Invocation;
use crate::backend::install::{Request, named_by};
use crate::base::Result;
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::cmdline::{Name, Query};
use crate::hip::candidates::{CompilerDirs, RootSearch};
use crate::hip::inventory::FoundHip;
use crate::hip::version::Version;
use crate::machine::{Machine, Sourced};

pub(crate) fn read(machine: &dyn Machine, call: &Invocation) -> Result<Request> {
    let settings = machine.settings();
    let flag = |name: Name| Some(named_by(machine, name, call.install_flag(name)?));
    let sysroot = flag(opt::sysroot_EQ).map(|root| root.path);
    let version = call.install_flag(opt::hip_version_EQ);
    Ok(Request {
        library: settings.hip_lib_path.clone(),
        bitcode: flag(opt::rocm_device_lib_path_EQ).or(settings.device_lib_path.clone()),
        clang: settings.hip_clang_path.clone(),
        sysroot: sysroot.or(settings.sysroot.clone()),
        declared_version: version.and_then(|arg| Version::parse_dotted(arg.value())),
        ..Request::for_roots(machine, flag)?
    })
}

/// Every install that is named or can be found.
pub(crate) fn inventory(machine: &dyn Machine, request: &Request) -> Vec<FoundHip> {
    request.inventory(&request.search(machine, request.pinned_clang(machine)))
}

impl Request {
    /// Takes from clang's default config files the parts that nothing else names. `first` is the
    /// request that the first detection ended with, before the config files were read.
    pub(crate) fn add_defaults_of_config(
        &mut self,
        machine: &dyn Machine,
        call: &Invocation,
        first: &Self,
    ) {
        let configured = |name: Name| {
            let arg = call.seen().last_of(&[name])?;
            (!arg.value().is_empty()).then(|| named_by(machine, name, arg))
        };
        // A named root supplies every part, so a default config file must not add a part of another install.
        if first.rocm.is_some() || self.rocm.is_some() {
            return;
        }
        self.rocm = configured(opt::rocm_path_EQ);
        self.hip = self.hip.take().or_else(|| configured(opt::hip_path_EQ));
        self.bitcode = self
            .bitcode
            .take()
            .or_else(|| configured(opt::rocm_device_lib_path_EQ));
    }

    /// Whether neither a directory of device libraries nor a ROCm root is named.
    pub(super) fn names_no_libraries(&self) -> bool {
        self.rocm.is_none() && self.bitcode.is_none()
    }

    /// The search for candidates around a compiler, which by default is the first on `PATH`.
    pub(super) fn search<'a>(
        &self,
        machine: &'a dyn Machine,
        clang: Option<Clang>,
    ) -> RootSearch<'a> {
        let is_compiler_named = clang.is_some();
        let compiler_dirs = move || {
            let clang = clang
                .clone()
                .or_else(|| Clang::first_on_search_path(machine));
            let Some(clang) = clang else {
                return CompilerDirs::default();
            };
            CompilerDirs {
                roots: roots_around(&clang),
                resources: clang.resource_dir(machine),
            }
        };
        RootSearch {
            machine,
            system_root: self.system_root(machine),
            compiler_dirs: Box::new(compiler_dirs),
            is_compiler_named,
        }
    }

    /// The request that names this root and no part of another install.
    pub(crate) fn for_root_alone(&self, root: &Sourced) -> Self {
        Self {
            rocm: Some(root.clone()),
            sysroot: self.sysroot.clone(),
            own_overlay: self.own_overlay.clone(),
            ..Self::default()
        }
    }

    /// The plain clang in the directory that `HIP_CLANG_PATH` names.
    pub(super) fn pinned_clang(&self, machine: &dyn Machine) -> Option<Clang> {
        Clang::plain_in(machine, self.clang.as_ref()?)
    }
}
