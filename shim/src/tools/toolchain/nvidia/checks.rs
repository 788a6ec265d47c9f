//! The faults of an install for NVIDIA that can be seen without compiling.

use crate::backend::nvidia::Nvidia;
use crate::backend::nvidia::host_compiler::HostCompiler;
use crate::backend::nvidia::install::outdated_platform;
use crate::backend::nvidia::toolkit::Toolkit;
use crate::backend::nvidia::{gpus, headers};
use crate::base::{Diagnostic, Result};
use crate::machine::{Machine, Probe, vars};
use crate::tools::toolchain::GpuAccess;
use crate::tools::toolchain::findings::Findings;

/// HIP's headers include these. conda has each in a package of its own.
const NEEDED_HEADERS: [(&str, &str); 2] = [
    ("cuda_runtime_api.h", "cuda-cudart-dev"),
    ("cuda_profiler_api.h", "cuda-profiler-api"),
];

pub(super) fn findings(nvidia: &Nvidia, probe: &dyn Probe) -> Findings {
    let (machine, call, install) = nvidia.unpack();
    let mut findings = Findings {
        gpus: gpus::names(machine, probe, install.cuda().ok()),
        ..Findings::default()
    };
    let mut verdicts = vec![
        headers::require_nvidia_part(machine, install),
        headers::require_new_enough(machine, install),
    ];
    match install.cuda() {
        Ok(cuda) => {
            verdicts.push(require_cuda_headers(machine, cuda));
            verdicts.push(HostCompiler::find(machine, call, cuda).map(drop));
            findings.remarks.extend(no_driver_library(machine, cuda));
        }
        Err(error) => verdicts.push(Err(error)),
    }
    for problem in verdicts.into_iter().filter_map(Result::err) {
        findings.add_problem(problem);
    }
    findings.remarks.extend(outdated_platform(machine));
    findings
}

pub(super) fn gpu_access(machine: &dyn Machine) -> GpuAccess {
    let devices = machine.settings().system_root(machine.os()).join("dev");
    // WSL and Windows reach the driver another way.
    let has_device_files = machine.exists(&devices.join("nvidiactl"));
    GpuAccess {
        device_files: Vec::from_iter(has_device_files.then(|| devices.join("nvidia-uvm"))),
        hiding_variables: &[vars::CUDA_VISIBLE_DEVICES],
        disguising_variable: None,
        to_provide: "run nvidia-modprobe -u -c=0, or start the container with --gpus all",
        to_permit: "join the file's group, and log in again",
        to_update: "install a driver as new as this CUDA, and a CUDA that supports this GPU",
    }
}

fn require_cuda_headers(machine: &dyn Machine, cuda: &Toolkit) -> Result<()> {
    for (header, package) in NEEDED_HEADERS {
        if !cuda
            .include_dir
            .iter()
            .any(|it| machine.is_file(&it.join(header)))
        {
            let error = Diagnostic::new(format!("CUDA in {} lacks {header}", cuda.root));
            return Err(error.fix(format!("install the whole toolkit (conda: {package})")));
        }
    }
    Ok(())
}

fn no_driver_library(machine: &dyn Machine, cuda: &Toolkit) -> Option<Diagnostic> {
    let remark = Diagnostic::new(format!(
        "CUDA in {} has no driver library to link",
        cuda.root
    ))
    .note("a program that calls hipInit or hipModuleLoad needs it")
    .fix("install the whole toolkit (conda: cuda-driver-dev), or pass -lcuda");
    (!cuda.has_library(machine, "cuda")).then_some(remark)
}
