//! How the backend for AMD describes itself to the tools.

mod checks;
mod drift;
mod host_library;
pub(super) mod inventory;
mod libraries;
mod python;
mod site;
mod windows;

use super::Conventions;
use crate::backend::amd::gpu::discovery;
use crate::backend::amd::{Amd, PLATFORM};
use crate::backend::install::Request;
use crate::backend::interface::Backend;
use crate::base::{Diagnostic, Path, Result};
use crate::clang::language::Language;
use crate::clang::program::Clang;
use crate::gpu::device::Device;
use crate::machine::{Probe, vars};
use crate::plan::Plan;
use crate::tools::toolchain::findings::Findings;
use crate::tools::toolchain::libraries::DeviceLibraries;
use crate::tools::toolchain::parts::{Found, Parts};
use crate::tools::toolchain::record::{Change, Record};
use crate::tools::toolchain::{
    ClangCommand, CompilerSettings, DefaultTargets, GpuAccess, OverlayParts, PartPins,
    PlannedOverlay, SharedRuntime, Toolchain,
};
use host_library::HostLibrary;

pub(super) static CONVENTIONS: Conventions = Conventions {
    name: PLATFORM.name,
    config_section: "hip-clang",
    compiler_variable: vars::HIP_CLANG_PATH,
    host_macros: " -D__HIP_PLATFORM_HCC__= -D__HIP_PLATFORM_AMD__=",
    msbuild_property: "HipClang",
    has_rocm_compiler: true,
    cmake_targets: None,
    cmake_id: "Clang",
    include_dirs_in_log: |_, _, _| None,
};

impl Toolchain for Amd<'_> {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn parts(&self) -> Parts {
        let machine = self.machine;
        let install = &self.install;
        let runtime = install
            .runtime(machine)
            .map(|it| Found::new(&it.dir, it.major(machine)));
        let clang = install.clang().map(|it| Found::new(&it.program, it.major));
        let bitcode = install.bitcode().map(|bitcode| {
            let mut found = Found::new(&bitcode.dir, bitcode.llvm);
            found.remark = bitcode.llvm.map(|major| format!("LLVM {major}"));
            found
        });
        Parts::of(machine, install)
            .and("runtime", "runtime", runtime)
            .and("clang", "clang", clang)
            .and("bitcode", "bitcode", bitcode)
    }

    fn compiler_settings(&self) -> CompilerSettings {
        let overrides = self.machine.settings().clang_overrides.as_ref();
        CompilerSettings {
            config_files: self.call.config.files.clone(),
            override_options: overrides.map(ToString::to_string),
            ..CompilerSettings::default()
        }
    }

    fn device_libraries(&self, probe: &dyn Probe, plan: &Plan) -> Option<DeviceLibraries> {
        libraries::of(self, probe, plan)
    }

    fn gpus(&self, probe: &dyn Probe) -> Result<Vec<Device>> {
        discovery::devices(self.machine, probe, &self.install)
    }

    fn gpu_access(&self) -> GpuAccess {
        checks::gpu_access(self.machine)
    }

    fn check(&self, probe: &dyn Probe) -> Findings {
        checks::findings(self, probe)
    }

    fn changes_since(&self, probe: &dyn Probe, record: &Record) -> Result<Vec<Change>> {
        drift::changes(self, probe, record)
    }

    fn compiler_dir(&self) -> Result<Path> {
        Ok(self.install.clang()?.public_dir(self.machine))
    }

    fn further_headers(&self) -> Result<Option<Path>> {
        let hsa = match &self.machine.settings().hsa_path {
            _ if self.machine.os().is_windows() => return Ok(None),
            Some(named) => named.clone(),
            None => self.install.root()?.path.join("hsa"),
        };
        Ok(Some(hsa.join("include")))
    }

    fn runtime(&self) -> Result<Option<SharedRuntime>> {
        let runtime = self.install.runtime(self.machine)?;
        Ok(Some(SharedRuntime {
            numbered_file: runtime.numbered_file().cloned(),
            dir: runtime.dir.path,
            is_system_wide: self.install.is_system_wide(),
        }))
    }

    fn pins(&self, overlay: Option<&PlannedOverlay>) -> Result<PartPins> {
        site::pins(self.machine, &self.install, overlay)
    }

    fn clang(&self) -> Result<Option<&Clang>> {
        self.install.clang().map(Some)
    }

    fn host_gcc(&self, probe: &dyn Probe) -> Option<String> {
        HostLibrary::find(self.machine, &self.install, &self.call).gcc_version(probe)
    }

    fn overlay_parts(&self) -> Result<OverlayParts> {
        site::overlay_parts(&self.install)
    }

    fn source(&self) -> Result<Request> {
        site::source(self.machine, &self.install)
    }

    fn native_targets(&self, probe: &dyn Probe) -> Result<Vec<String>> {
        let gpus = discovery::search(self.machine, probe, &self.install)?;
        if gpus.is_empty() {
            let message = "the target is 'native', but no AMD GPU was found on this machine";
            return Err(Diagnostic::new(message).fix("name the GPUs, as in --targets gfx90a"));
        }
        Ok(gpus.iter().map(|it| it.processor.clone()).collect())
    }

    fn default_targets(
        &self,
        _: &dyn Probe,
        names: &[String],
        overlay: &Path,
    ) -> Result<DefaultTargets> {
        site::default_targets(self.machine, &self.install, names, overlay)
    }

    fn clang_command(&self, probe: &dyn Probe) -> Result<ClangCommand> {
        let plan = self.plan(probe)?;
        let sources = self.call.files_in(Language::Hip);
        Ok(ClangCommand {
            arguments: plan.arguments.expanded(),
            program: plan.compiler,
            environment: plan.environment,
            gpu_sources: sources.map(|(_, it)| self.machine.path(it)).collect(),
            gpu_language: "hip",
        })
    }
}
