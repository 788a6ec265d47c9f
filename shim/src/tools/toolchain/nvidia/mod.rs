//! How the backend for NVIDIA describes itself to the tools.

mod checks;
mod clang_command;
pub(super) mod drift;
pub(super) mod inventory;
pub(super) mod package;

use super::Conventions;
use crate::backend::install::Request;
use crate::backend::nvidia::host_compiler::HostCompiler;
use crate::backend::nvidia::targets::capability;
use crate::backend::nvidia::{Nvidia, PLATFORM, gpus, headers, layout, options_files};
use crate::base::{Diagnostic, Path, Result, text};
use crate::clang::program::Clang;
use crate::gpu::device::Device;
use crate::gpu::target::Target;
use crate::machine::{Guess, Probe, Sourced, overlay, vars};
use crate::plan::Plan;
use crate::tools::toolchain::findings::Findings;
use crate::tools::toolchain::libraries::DeviceLibraries;
use crate::tools::toolchain::parts::{Found, HOST_COMPILER, Parts};
use crate::tools::toolchain::record::{Change, Record};
use crate::tools::toolchain::{
    ClangCommand, CompilerSettings, DefaultTargets, GpuAccess, OverlayParts, PartPins,
    PlannedOverlay, SharedRuntime, Toolchain,
};

pub(super) static CONVENTIONS: Conventions = Conventions {
    name: PLATFORM.name,
    config_section: "nvcc",
    compiler_variable: vars::CUDA_PATH,
    host_macros: " -D__HIP_PLATFORM_NVCC__= -D__HIP_PLATFORM_NVIDIA__=",
    msbuild_property: "HipNvcc",
    has_rocm_compiler: false,
    cmake_targets: Some(package::READS_TARGETS),
    cmake_id: "NVIDIA",
    include_dirs_in_log: drift::include_dirs_in_log,
};

impl Toolchain for Nvidia<'_> {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn parts(&self) -> Parts {
        let machine = self.machine;
        let cuda = self.install.cuda();
        let host = cuda
            .clone()
            .and_then(|cuda| HostCompiler::find(machine, &self.call, cuda));
        let cuda = cuda.map(|cuda| {
            let mut found = Found::new(&cuda.root, cuda.release);
            let layout = layout::name_of(machine, &cuda.root.path);
            let version = found.remark.as_deref().unwrap_or("no headers");
            found.remark = Some(format!("{version}, {layout} layout"));
            found.layout = Some(layout);
            found
        });
        Parts::of(machine, &self.install)
            .and("cuda", "CUDA", cuda)
            .and(
                HOST_COMPILER,
                "host C++",
                host.map(|it| Found::new(&it.program, it.version)),
            )
    }

    fn compiler_settings(&self) -> CompilerSettings {
        let set = options_files::given_variables(self.machine);
        CompilerSettings {
            variables: set.map(|(name, it)| (name, it.to_string())).collect(),
            ..CompilerSettings::default()
        }
    }

    /// nvcc links its one device library by itself.
    fn device_libraries(&self, _: &dyn Probe, _: &Plan) -> Option<DeviceLibraries> {
        None
    }

    fn gpus(&self, probe: &dyn Probe) -> Result<Vec<Device>> {
        let names = gpus::names(self.machine, probe, self.install.cuda().ok());
        Ok(names.iter().map(|it| Device::of(Target::new(it))).collect())
    }

    fn gpu_access(&self) -> GpuAccess {
        checks::gpu_access(self.machine)
    }

    fn check(&self, probe: &dyn Probe) -> Findings {
        checks::findings(self, probe)
    }

    fn changes_since(&self, _: &dyn Probe, record: &Record) -> Result<Vec<Change>> {
        drift::changes(self, record)
    }

    fn compiler_dir(&self) -> Result<Path> {
        Ok(self.install.cuda()?.root.path.clone())
    }

    fn further_headers(&self) -> Result<Option<Path>> {
        Ok(self.install.cuda()?.include_dir.clone())
    }

    /// The runtime is CUDA's, and stays in the toolkit. A link command names its directory.
    fn runtime(&self) -> Result<Option<SharedRuntime>> {
        Ok(None)
    }

    fn pins(&self, overlay: Option<&PlannedOverlay>) -> Result<PartPins> {
        let machine = self.machine;
        headers::require_nvidia_part(machine, &self.install)?;
        let hip = machine.absolute(overlay.map_or(&self.install.hip()?.root.path, |it| &it.dir));
        let cuda = machine.absolute(&self.install.cuda()?.root.path);
        let mut pins = PartPins::default();
        if !hip.is_system_prefix() {
            pins.prepended.push((vars::CMAKE_PREFIX_PATH, hip));
        }
        // For cuobjdump and the other tools.
        if !cuda.is_system_prefix() {
            pins.prepended.push((vars::PATH, cuda.join("bin")));
        }
        pins.variables.push((vars::CUDA_PATH, cuda));
        Ok(pins)
    }

    fn clang(&self) -> Result<Option<&Clang>> {
        Ok(None)
    }

    fn host_gcc(&self, _: &dyn Probe) -> Option<String> {
        None
    }

    fn overlay_parts(&self) -> Result<OverlayParts> {
        headers::require_nvidia_part(self.machine, &self.install)?;
        let cuda = self.install.cuda()?;
        let mut links = vec![(overlay::TOOLKIT_ROOT, cuda.root.path.clone())];
        links.extend(cuda.include_dir.clone().map(|dir| (package::HEADERS, dir)));
        links.extend(
            cuda.library_dir(self.machine)
                .map(|dir| (package::LIBRARIES, dir)),
        );
        Ok(OverlayParts {
            links,
            texts: package::files(),
            compiler_title: Some(format!("nvcc, of {}", cuda.title())),
            ..OverlayParts::default()
        })
    }

    fn source(&self) -> Result<Request> {
        let named = |it: &Sourced| {
            Some(Sourced::guess(
                self.machine.absolute(&it.path),
                Guess::OverlaySource,
            ))
        };
        Ok(Request {
            rocm: named(self.install.root()?),
            hip: named(&self.install.hip()?.root),
            toolkit: named(&self.install.cuda()?.root),
            ..Request::default()
        })
    }

    fn native_targets(&self, probe: &dyn Probe) -> Result<Vec<String>> {
        gpus::native(self.machine, probe, self.install.cuda()?)
    }

    fn default_targets(
        &self,
        probe: &dyn Probe,
        names: &[String],
        _: &Path,
    ) -> Result<DefaultTargets> {
        let cuda = self.install.cuda()?;
        let known = cuda.capabilities(probe);
        let is_known = |it: &&str| {
            let number = text::leading_number(it.as_bytes());
            known.is_empty() || number.is_some_and(|it| known.contains(&it))
        };
        let mut for_cmake = Vec::new();
        for name in names {
            let Some(number) = capability(name).filter(is_known) else {
                let message = format!(
                    "--targets has '{name}', which {} cannot build for",
                    cuda.title()
                );
                let offered = known.iter().map(|it| format!("sm_{it}"));
                let offered = format!("it builds for {}", Vec::from_iter(offered).join(", "));
                return Err(Diagnostic::new(message)
                    .notes((!known.is_empty()).then_some(offered))
                    .fix("give names such as sm_90, with commas between"));
            };
            let kind = if name.starts_with("sm_") {
                ""
            } else {
                "-virtual"
            };
            for_cmake.push(format!("{number}{kind}"));
        }
        Ok(DefaultTargets {
            list: overlay::CUDA_TARGETS,
            // Without `CUDAARCHS`, CMake's HIP language would drop a target's suffix, and add PTX
            // for each target.
            variables: vec![("CUDAARCHS", for_cmake.join(";").into())],
        })
    }

    fn clang_command(&self, probe: &dyn Probe) -> Result<ClangCommand> {
        clang_command::of(self, probe)
    }
}
