//! What AMD's hipcc prints by itself, in the formats that build systems parse.

use bstr::{BString, ByteVec};

use super::gpu::defaults::Defaults;
use super::gpu::selection::Selection;
use super::install::Install;
use super::invocation::Invocation;
use super::rules::legacy::hcc_compatibility_flags;
use crate::backend::amd::detected::Amd;
use crate::backend::invoked_as::InvokedAs;
use crate::base::{Path, Result};
use crate::clang::capabilities::Capabilities;
use crate::clang::summary::Optimization;
use crate::machine::{Machine, Probe, vars};

pub(super) fn options(invoked_as: InvokedAs) -> String {
    let own = match invoked_as {
        InvokedAs::Hipcc => include_str!("help_hipcc.txt"),
        InvokedAs::Hipcxx | InvokedAs::Clang => "",
    };
    format!("{own}{}", include_str!("help_shared.txt"))
}

pub(super) fn compile_flags(amd: &Amd, probe: &dyn Probe) -> BString {
    let (machine, call, install) = amd.unpack();
    let mut flags = String::new();
    if let Ok(clang) = &install.clang {
        for flag in hcc_compatibility_flags(machine.settings(), &clang.capabilities) {
            flags += &format!(" {flag}");
        }
    }
    if call.compiles_hip() {
        flags += &target_flags(amd, probe);
    }
    (flags + default_level(call)).into()
}

pub(super) fn link_flags(amd: &Amd, probe: &dyn Probe) -> Result<BString> {
    let (machine, call, install) = amd.unpack();
    let mut flags = BString::from(format!("--driver-mode=g++{}", default_level(call)));
    if install.request.library.is_some() || install.request.hip.is_some() {
        flags.push_str(install.runtime(machine)?.dir.path.after(" -L"));
    }
    flags.push_str(" --hip-link");
    if call.summary.is_relocatable {
        flags.push_str(target_flags(amd, probe));
    }
    Ok(flags)
}

fn default_level(call: &Invocation) -> &'static str {
    let has_level = call.summary.optimization != Optimization::Unspecified;
    if has_level { "" } else { " -O3" }
}

/// The `--offload-arch` flags, each after a space. Empty when the target is clang's default.
fn target_flags(amd: &Amd, probe: &dyn Probe) -> String {
    let (machine, call, _) = amd.unpack();
    let settings = machine.settings();
    let defaults = Defaults::gather(amd, probe);
    let selection = Selection::choose(settings, call, &Capabilities::of(None), &defaults);
    if selection.is_clang_default() {
        return String::new();
    }
    let targets = selection.targets.iter();
    targets.map(|it| format!(" {}", it.flag())).collect()
}

pub(super) fn paths(machine: &dyn Machine, install: &Install) -> Vec<(&'static str, Result<Path>)> {
    let root = install.root().map(|root| root.path.clone());
    let rocclr_home = machine
        .settings()
        .rocclr_home
        .as_ref()
        .map(|it| machine.path(it));
    vec![
        (vars::ROCM_PATH, root.clone()),
        (vars::HIP_ROCCLR_HOME, rocclr_home.map_or(root, Ok)),
        (
            vars::HIP_CLANG_PATH,
            install.clang().map(|it| it.public_dir(machine)),
        ),
        ("HIP_INCLUDE_PATH", install.hip().map(|it| it.include_dir())),
        (
            vars::HIP_LIB_PATH,
            install.runtime(machine).map(|it| it.dir.path),
        ),
        (
            vars::DEVICE_LIB_PATH,
            install.bitcode().map(|it| it.dir.path.clone()),
        ),
    ]
}
