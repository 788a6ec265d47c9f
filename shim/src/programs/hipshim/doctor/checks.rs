//! The faults that can be seen without compiling.

use bstr::ByteSlice;

use super::host_library::{self, HostLibrary};
use crate::args::parse::Persona;
use crate::error::Diagnostic;
use crate::gpu::machine;
use crate::gpu::target::Target;
use crate::host::Host;
use crate::install::clang::Clang;
use crate::install::{Install, hip, mismatch};
use crate::invocation::Invocation;
use crate::path::Path;
use crate::{rules, vars};

#[derive(Default)]
pub struct Findings {
    pub gpus: Vec<String>,
    pub host_library: Option<String>,
    pub problems: Vec<Diagnostic>,
    /// Worth knowing, but no fault of the install.
    pub remarks: Vec<Diagnostic>,
}

impl Findings {
    pub fn of(host: &dyn Host, install: &Install) -> Self {
        let gpus = machine::gpus(host, install);
        let call = Invocation::read(host, Persona::Hipcc, &["probe.hip".into()]).ok();
        let library = HostLibrary::find(host, install, call.as_ref());
        let rival = call.and_then(|call| rules::unbeatable_rival(host, &call, install));

        let mut findings = Self {
            gpus: gpus.iter().map(Target::to_string).collect(),
            host_library: library.description,
            ..Self::default()
        };
        let missing = [
            install.hip().err(),
            install.runtime(host).err(),
            install.clang().err(),
            install.bitcode().err(),
        ];
        let clang = install.clang.as_ref().ok();
        let problems = missing
            .into_iter()
            .chain([
                missing_headers(host, install),
                missing_runtime(host, install),
                mismatch::check(host, install, rival.as_ref()),
            ])
            .chain([library.problem, unsupported_gpu(host, install, &gpus)])
            .chain([
                clang.and_then(|clang| missing_tools(host, clang)),
                clang.and_then(|clang| missing_resource_compiler(host, clang)),
            ])
            .chain([clang.and_then(|clang| cmath_clash(host, clang))]);
        problems
            .flatten()
            .for_each(|problem| findings.add_problem(problem));
        findings.remarks.extend(install.request.warnings.clone());
        findings.remarks.extend(
            (gpus.is_empty() && host.variable(vars::HCC_AMDGPU_TARGET).is_none()).then(no_gpu),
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

fn missing_headers(host: &dyn Host, install: &Install) -> Option<Diagnostic> {
    let root = &install
        .hip
        .as_ref()
        .ok()
        .filter(|it| !hip::has_headers(host, &it.root.path))?
        .root;
    Some(
        Diagnostic::new(format!("{root} has no include/hip/hip_runtime.h"))
            .fix("install HIP's headers there, or set HIP_PATH to a root that has them"),
    )
}

fn missing_runtime(host: &dyn Host, install: &Install) -> Option<Diagnostic> {
    let folder = install
        .runtime(host)
        .ok()
        .filter(|runtime| runtime.file.is_none())?
        .folder;
    Some(
        Diagnostic::new(format!("{folder} has no HIP runtime library"))
            .fix("set HIP_LIB_PATH to the folder of the amdhip64 library"),
    )
}

fn unsupported_gpu(host: &dyn Host, install: &Install, gpus: &[Target]) -> Option<Diagnostic> {
    let bitcode = install.bitcode.as_ref().ok()?;
    let gpu = gpus.iter().find(|gpu| {
        gpu.isa()
            .is_some_and(|isa| !bitcode.has(host, &format!("oclc_isa_version_{isa}.bc")))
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
fn missing_tools(host: &dyn Host, clang: &Clang) -> Option<Diagnostic> {
    let is_missing = |name: &&str| {
        clang.tool(host, name).is_none() && host.find_program(name.as_bytes()).is_none()
    };
    let missing: Vec<&str> = ["lld", "clang-offload-bundler"]
        .into_iter()
        .filter(is_missing)
        .collect();
    let major = clang
        .major
        .filter(|_| !missing.is_empty() && !host.platform().is_windows())?;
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
pub fn resource_compiler(host: &dyn Host, clang: &Clang) -> Option<Path> {
    let on_path = || {
        host.find_program(b"llvm-rc")
            .or_else(|| host.find_program(b"rc"))
    };
    host.platform()
        .is_windows()
        .then(|| clang.tool(host, "llvm-rc").or_else(on_path))?
}

fn missing_resource_compiler(host: &dyn Host, clang: &Clang) -> Option<Diagnostic> {
    (host.platform().is_windows() && resource_compiler(host, clang).is_none()).then(|| {
        Diagnostic::new(
            "no resource compiler was found, so CMake 4 will stop with \"No CMAKE_RC_COMPILER could be found\"",
        )
        .note("there is no llvm-rc.exe beside clang, and no llvm-rc.exe or rc.exe on PATH")
        .fix("work in a Developer Command Prompt, or pass -DCMAKE_RC_COMPILER=<the Windows SDK's rc.exe>")
    })
}

/// Newer MSVC libraries make some of `<cmath>` constexpr. Clang copes only if its own declarations come first.
fn cmath_clash(host: &dyn Host, clang: &Clang) -> Option<Diagnostic> {
    let toolset = host_library::msvc_toolset(host)
        .filter(|toolset| crate::text::numbers(toolset) >= vec![14, 40])?;
    let wrapper = clang
        .resource_folder(host)?
        .join("include/__clang_hip_runtime_wrapper.h");
    let content = host.read_start(&wrapper, 1 << 20)?;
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
