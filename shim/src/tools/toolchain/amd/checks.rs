//! The faults that can be seen without compiling.

use super::host_library::HostLibrary;
use super::{python, windows};
use crate::backend::amd::Amd;
use crate::backend::amd::gpu::{discovery, flags, topology};
use crate::backend::amd::install::{Install, mismatch};
use crate::backend::amd::rules::{headers, legacy};
use crate::backend::nvidia;
use crate::backend::target_list::TargetList;
use crate::base::Diagnostic;
use crate::clang::capabilities::NEWEST_KNOWN;
use crate::clang::program::Clang;
use crate::gpu::target::Target;
use crate::hip::root::has_headers;
use crate::machine::{Machine, Probe, vars};
use crate::tools::toolchain::GpuAccess;
use crate::tools::toolchain::findings::Findings;

pub(super) fn findings(amd: &Amd, probe: &dyn Probe) -> Findings {
    let (machine, call, install) = amd.unpack();
    let settings = machine.settings();
    let search = discovery::search(machine, probe, install);
    let gpus = search.clone().unwrap_or_default();
    let list = TargetList::find(machine, install.root().ok());
    let is_configured = flags::last_naming(call.seen()).is_some();
    let is_listed = list.iter().any(|list| !list.targets.is_empty());
    let has_other_targets = settings.gpu_targets.is_some() || is_configured || is_listed;
    let library = HostLibrary::find(machine, install, call);
    let rival = headers::unbeatable_rival(machine, call, install);

    let mut problems = vec![
        install.hip().err(),
        install.runtime(machine).err(),
        install.clang().err(),
        install.bitcode().err(),
        missing_headers(machine, install),
        missing_runtime(machine, install),
        mismatch::check(machine, install, rival.as_ref()),
        library.problem,
        unsupported_gpu(machine, install, &gpus),
    ];
    if let Ok(clang) = &install.clang {
        if machine.os().is_windows() {
            problems.push(windows::missing_resource_compiler(machine, clang));
            problems.push(windows::cmath_clash(machine, clang));
        } else {
            problems.push(missing_tools(machine, clang));
        }
    }
    problems.push(list.and_then(|list| list.fault));

    let mut remarks = Vec::from_iter(legacy::outdated_platform(settings));
    remarks.extend(python::unexpanded_devel(machine, install));
    remarks.extend(python::misleading_hipcc(machine));
    remarks.extend(python::hipcc_of_other_release(machine, install));
    if gpus.is_empty() {
        remarks.extend(nvidia::install::suggestion(machine).map(Diagnostic::new));
    }
    if gpus.is_empty() && !has_other_targets {
        remarks.push(search.err().unwrap_or_else(no_gpu));
    }
    remarks.extend(install.clang.iter().filter_map(untested_clang));

    let mut findings = Findings {
        gpus: gpus.iter().map(Target::to_string).collect(),
        host_library: library.description,
        problems: Vec::new(),
        remarks,
    };
    for problem in problems.into_iter().flatten() {
        findings.add_problem(problem);
    }
    findings
}

pub(super) fn gpu_access(machine: &dyn Machine) -> GpuAccess {
    GpuAccess {
        device_files: topology::device_files(machine),
        hiding_variables: &[
            "ROCR_VISIBLE_DEVICES",
            "HIP_VISIBLE_DEVICES",
            "CUDA_VISIBLE_DEVICES",
            "GPU_DEVICE_ORDINAL",
        ],
        disguising_variable: Some(vars::HSA_OVERRIDE_GFX_VERSION),
        to_provide: "start the container with --device=/dev/kfd --device=/dev/dri, \
                     or ask the batch system for a GPU",
        to_permit: "join the file's group and log in again: sudo usermod -aG render,video $USER",
        to_update: "install a ROCm and an amdgpu driver that support this GPU; \
                    AMD_LOG_LEVEL=1 has the runtime say more",
    }
}

fn untested_clang(clang: &Clang) -> Option<Diagnostic> {
    let major = clang.major.filter(|_| clang.capabilities.is_untested)?;
    let remark = Diagnostic::new(format!("clang {major} is untested with this hipshim"));
    let note = format!("it is treated as clang {NEWEST_KNOWN}, the newest that hipshim knows");
    Some(
        remark
            .note(note)
            .fix("update hipshim, and check what you build with hipshim inspect"),
    )
}

fn no_gpu() -> Diagnostic {
    let message =
        "no GPU was found, so a build with no target is for clang's default (gfx803 or gfx906)";
    Diagnostic::new(message)
        .note("such a kernel runs on no other GPU")
        .fix("pass --offload-arch=<target>, or set HCC_AMDGPU_TARGET")
}

fn missing_headers(machine: &dyn Machine, install: &Install) -> Option<Diagnostic> {
    let root = &install.hip().ok()?.root;
    if has_headers(machine, &root.path) {
        return None;
    }
    let problem = Diagnostic::new(format!("{root} has no include/hip/hip_runtime.h"));
    Some(problem.fix("install HIP's headers there, or set HIP_PATH to a root that has them"))
}

fn missing_runtime(machine: &dyn Machine, install: &Install) -> Option<Diagnostic> {
    let runtime = install.runtime(machine).ok()?;
    if runtime.file.is_some() {
        return None;
    }
    let problem = Diagnostic::new(format!("{} has no HIP runtime library", runtime.dir));
    Some(problem.fix("set HIP_LIB_PATH to the directory of the amdhip64 library"))
}

fn unsupported_gpu(
    machine: &dyn Machine,
    install: &Install,
    gpus: &[Target],
) -> Option<Diagnostic> {
    let bitcode = install.bitcode().ok()?;
    let is_missing = |file: String| !bitcode.has(machine, &file);
    let gpu = gpus
        .iter()
        .find(|gpu| gpu.isa_library().is_some_and(is_missing))?;
    let message = format!("cannot find ROCm device library for {gpu}, a GPU of this machine");
    let problem =
        Diagnostic::new(message).note(format!("the device libraries are {}", bitcode.dir));
    Some(problem.fix("install a newer ROCm, or set HCC_AMDGPU_TARGET to the GPUs that you use"))
}

/// Distributions package lld and the offload bundler separately from clang.
fn missing_tools(machine: &dyn Machine, clang: &Clang) -> Option<Diagnostic> {
    let major = clang.major?;
    let mut missing = vec!["lld", "clang-offload-bundler"];
    missing.retain(|name| clang.tool(machine, name).is_none());
    missing.retain(|name| machine.find_program(name.as_bytes()).is_none());
    if missing.is_empty() {
        return None;
    }
    let tools = missing.join(" and ");
    let fix =
        format!("apt install lld-{major} clang-tools-{major}   # or your distribution's packages");
    Some(Diagnostic::new(format!("clang {major} needs {tools} to build device code")).fix(fix))
}
