//! The faults that can be seen without compiling.

use bstr::ByteSlice;

use super::host_library;
use super::host_library::HostLibrary;
use crate::backend::amd::gpu::discovery;
use crate::backend::amd::gpu::target::Target;
use crate::backend::amd::install::{Install, mismatch};
use crate::backend::amd::invocation::Invocation;
use crate::backend::amd::rules;
use crate::backend::persona::Persona;
use crate::base::diagnostic::Diagnostic;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::vars;
use crate::clang::program::Clang;
use crate::hip::root as hip;

#[derive(Default)]
pub struct Findings {
    pub gpus: Vec<String>,
    pub host_library: Option<String>,
    pub problems: Vec<Diagnostic>,
    /// Worth knowing, but no fault of the install.
    pub remarks: Vec<Diagnostic>,
}

impl Findings {
    pub fn of(machine: &dyn Machine, install: &Install) -> Self {
        let gpus = discovery::gpus(machine, &crate::base::machine::Asker(machine), install);
        let call = Invocation::read(machine, Persona::Hipcc, &["probe.hip".into()]).ok();
        let library = HostLibrary::find(machine, install, call.as_ref());
        let rival = call.and_then(|call| rules::headers::unbeatable_rival(machine, &call, install));

        let mut findings = Self {
            gpus: gpus.iter().map(Target::to_string).collect(),
            host_library: library.description,
            ..Self::default()
        };
        let missing = [
            install.hip().err(),
            install.runtime(machine).err(),
            install.clang().err(),
            install.bitcode().err(),
        ];
        let clang = install.clang.as_ref().ok();
        let problems = missing
            .into_iter()
            .chain([
                missing_headers(machine, install),
                missing_runtime(machine, install),
                mismatch::check(machine, install, rival.as_ref()),
            ])
            .chain([library.problem, unsupported_gpu(machine, install, &gpus)])
            .chain([
                clang.and_then(|clang| missing_tools(machine, clang)),
                clang.and_then(|clang| missing_resource_compiler(machine, clang)),
            ])
            .chain([clang.and_then(|clang| cmath_clash(machine, clang))]);
        problems
            .flatten()
            .for_each(|problem| findings.add_problem(problem));
        findings
            .remarks
            .extend(rules::legacy::outdated_platform(machine.settings()));
        findings.remarks.extend(
            (gpus.is_empty() && machine.variable(vars::HCC_AMDGPU_TARGET).is_none()).then(no_gpu),
        );
        findings
    }

    pub fn add_problem(&mut self, problem: Diagnostic) {
        if !self
            .problems
            .iter()
            .any(|known| known.message == problem.message)
        {
            self.problems.push(problem);
        }
    }
}

fn no_gpu() -> Diagnostic {
    Diagnostic::new(
        "no GPU was found, so a build with no target is for clang's default (gfx803 or gfx906)",
    )
    .note("such a kernel runs on no other GPU")
    .fix("pass --offload-arch=<target>, or set HCC_AMDGPU_TARGET")
}

fn missing_headers(machine: &dyn Machine, install: &Install) -> Option<Diagnostic> {
    let root = &install
        .hip
        .as_ref()
        .ok()
        .filter(|it| !hip::has_headers(machine, &it.root.path))?
        .root;
    Some(
        Diagnostic::new(format!("{root} has no include/hip/hip_runtime.h"))
            .fix("install HIP's headers there, or set HIP_PATH to a root that has them"),
    )
}

fn missing_runtime(machine: &dyn Machine, install: &Install) -> Option<Diagnostic> {
    let folder = install
        .runtime(machine)
        .ok()
        .filter(|runtime| runtime.file.is_none())?
        .folder;
    Some(
        Diagnostic::new(format!("{folder} has no HIP runtime library"))
            .fix("set HIP_LIB_PATH to the folder of the amdhip64 library"),
    )
}

fn unsupported_gpu(
    machine: &dyn Machine,
    install: &Install,
    gpus: &[Target],
) -> Option<Diagnostic> {
    let bitcode = install.bitcode.as_ref().ok()?;
    let gpu = gpus.iter().find(|gpu| {
        gpu.isa_library()
            .is_some_and(|file| !bitcode.has(machine, &file))
    })?;
    Some(
        Diagnostic::new(format!(
            "cannot find ROCm device library for {gpu}, a GPU of this machine"
        ))
        .note(format!("the device libraries are {}", bitcode.folder))
        .fix("install a newer ROCm, or set HCC_AMDGPU_TARGET to the GPUs that you use"),
    )
}

/// Distributions package these apart from clang.
fn missing_tools(machine: &dyn Machine, clang: &Clang) -> Option<Diagnostic> {
    let is_missing = |name: &&str| {
        clang.tool(machine, name).is_none() && machine.find_program(name.as_bytes()).is_none()
    };
    let missing: Vec<&str> = ["lld", "clang-offload-bundler"]
        .into_iter()
        .filter(is_missing)
        .collect();
    let major = clang
        .major
        .filter(|_| !missing.is_empty() && !machine.os().is_windows())?;
    Some(
        Diagnostic::new(format!(
            "clang {major} needs {} to build device code",
            missing.join(" and ")
        ))
        .fix(format!(
            "apt install lld-{major} clang-tools-{major}   # or your distribution's packages"
        )),
    )
}

/// The program that CMake needs as `CMAKE_RC_COMPILER` on Windows.
pub fn resource_compiler(machine: &dyn Machine, clang: &Clang) -> Option<Path> {
    let on_path = || {
        machine
            .find_program(b"llvm-rc")
            .or_else(|| machine.find_program(b"rc"))
    };
    machine
        .os()
        .is_windows()
        .then(|| clang.tool(machine, "llvm-rc").or_else(on_path))?
}

fn missing_resource_compiler(machine: &dyn Machine, clang: &Clang) -> Option<Diagnostic> {
    (machine.os().is_windows() && resource_compiler(machine, clang).is_none()).then(|| {
        Diagnostic::new(
            "no resource compiler was found, so CMake 4 will stop with \"No CMAKE_RC_COMPILER could be found\"",
        )
        .note("there is no llvm-rc.exe beside clang, and no llvm-rc.exe or rc.exe on PATH")
        .fix("work in a Developer Command Prompt, or pass -DCMAKE_RC_COMPILER=<the Windows SDK's rc.exe>")
    })
}

/// Newer MSVC libraries make some of `<cmath>` constexpr. Clang copes only if its own declarations come first.
fn cmath_clash(machine: &dyn Machine, clang: &Clang) -> Option<Diagnostic> {
    let toolset = host_library::msvc_toolset(machine)
        .filter(|toolset| crate::base::text::numbers(toolset) >= vec![14, 40])?;
    let wrapper = clang
        .resource_folder(machine)?
        .join("include/__clang_hip_runtime_wrapper.h");
    let content = machine.read_start(&wrapper, 1 << 20)?;
    let line_of = |header: &str| {
        content
            .lines()
            .position(|line| line.trim_ascii_start().starts_with(b"#") && line.contains_str(header))
    };
    (line_of("<cmath>")? < line_of("__clang_cuda_math_forward_declares.h")?).then(|| {
        let symptom = "__device__ function 'isgreater' cannot overload";
        Diagnostic::new(format!(
            "MSVC {toolset} can clash with this clang: \"{symptom}\""
        ))
        .note(format!(
            "'{wrapper}' includes <cmath> before __clang_cuda_math_forward_declares.h"
        ))
        .note("llvm-project PR 201563 reverses that order")
        .fix(
            "if builds fail that way, move that include above <cmath>, update the SDK, \
                  or run: vcvarsall x64 -vcvars_ver=14.39",
        )
    })
}
