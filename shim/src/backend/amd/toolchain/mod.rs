//! How the backend for AMD describes itself to the tools.

mod checks;
mod drift;
mod host_library;
pub mod inventory;
mod libraries;
mod python;
mod site;
mod windows;

use super::Amd;
use super::gpu::discovery;
use crate::backend::install::Request;
use crate::backend::interface::Backend;
use crate::backend::plan::Plan;
use crate::backend::toolchain::findings::Findings;
use crate::backend::toolchain::libraries::DeviceLibraries;
use crate::backend::toolchain::parts::{Found, Parts};
use crate::backend::toolchain::record::{Change, Record};
use crate::backend::toolchain::{
    ClangCommand, CompilerSettings, DefaultTargets, OverlayParts, PartPins, SharedRuntime,
    Toolchain,
};
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::clang::language::Language;
use crate::clang::program::Clang;
use crate::gpu::device::Device;

impl Toolchain for Amd {
    fn parts(&self, machine: &dyn Machine) -> Parts {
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

    fn compiler_settings(&self, machine: &dyn Machine) -> CompilerSettings {
        let overrides = machine.settings().clang_overrides.as_ref();
        CompilerSettings {
            config_files: self.call.config.files.clone(),
            override_options: overrides.map(ToString::to_string),
            ..CompilerSettings::default()
        }
    }

    fn device_libraries(
        &self,
        machine: &dyn Machine,
        probe: &dyn Probe,
        plan: &Plan,
    ) -> Option<DeviceLibraries> {
        libraries::of(machine, probe, &self.call, &self.install, plan)
    }

    fn gpus(&self, machine: &dyn Machine, probe: &dyn Probe) -> Result<Vec<Device>> {
        discovery::devices(machine, probe, &self.install)
    }

    fn check(&self, machine: &dyn Machine, probe: &dyn Probe) -> Findings {
        checks::findings(machine, probe, &self.call, &self.install)
    }

    fn changes_since(
        &self,
        machine: &dyn Machine,
        probe: &dyn Probe,
        record: &Record,
    ) -> Result<Vec<Change>> {
        drift::changes(machine, probe, &self.call, &self.install, record)
    }

    fn compiler_dir(&self, machine: &dyn Machine) -> Result<Path> {
        Ok(self.install.clang()?.public_dir(machine))
    }

    fn further_headers(&self, machine: &dyn Machine) -> Result<Option<Path>> {
        let hsa = match &machine.settings().hsa_path {
            _ if machine.os().is_windows() => return Ok(None),
            Some(named) => named.clone(),
            None => self.install.root()?.path.join("hsa"),
        };
        Ok(Some(hsa.join("include")))
    }

    fn runtime(&self, machine: &dyn Machine) -> Result<Option<SharedRuntime>> {
        let runtime = self.install.runtime(machine)?;
        Ok(Some(SharedRuntime {
            numbered_file: runtime.numbered_file().cloned(),
            dir: runtime.dir.path,
            is_system_wide: self.install.is_system_wide(),
        }))
    }

    fn pins(&self, machine: &dyn Machine, overlay: Option<&Path>) -> Result<PartPins> {
        site::pins(machine, &self.install, overlay)
    }

    fn clang(&self) -> Result<Option<&Clang>> {
        self.install.clang().map(Some)
    }

    fn overlay_parts(&self, _: &dyn Machine) -> Result<OverlayParts> {
        site::overlay_parts(&self.install)
    }

    fn source(&self, machine: &dyn Machine) -> Result<Request> {
        site::source(machine, &self.install)
    }

    fn default_targets(
        &self,
        machine: &dyn Machine,
        _: &dyn Probe,
        names: &[String],
        overlay: &Path,
    ) -> Result<DefaultTargets> {
        site::default_targets(machine, &self.install, names, overlay)
    }

    fn clang_command(&self, machine: &dyn Machine, probe: &dyn Probe) -> Result<ClangCommand> {
        let (plan, call) = (self.plan(machine, probe)?, &self.call);
        let sources = call.inputs.iter().filter(|it| it.language == Language::Hip);
        Ok(ClangCommand {
            arguments: plan.arguments.expanded(),
            program: plan.compiler,
            environment: plan.environment,
            gpu_sources: sources
                .map(|it| machine.path(call.args[it.index].text()))
                .collect(),
            gpu_language: "hip",
        })
    }
}
