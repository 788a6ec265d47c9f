//! The command that will run, with the reason for everything in it.

use bstr::BString;

use crate::backend::amd::device_code::DeviceCode;
use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::amd::rules::{self, Context};
use crate::backend::amd::survey::Survey;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::{Asker, Machine};
use crate::base::path::Path;
use crate::base::vars;
use crate::clang::program::Clang;
use crate::cmdline::edit::Edited;
use crate::execute::Speedup;

pub struct Plan {
    pub launcher: Option<Path>,
    pub compiler: Path,
    pub arguments: Edited,
    /// Variables that the compiler gets in addition to ours.
    pub environment: Vec<(&'static str, BString)>,
    pub warnings: Vec<Diagnostic>,
    pub targets: Option<Selection>,
    pub device_code: DeviceCode,
    pub speedup: Speedup,
}

impl Plan {
    pub fn make(machine: &dyn Machine, call: &Invocation, install: &Install) -> Result<Self> {
        let clang = required_clang(call, install)?;
        let launcher = find_launcher(machine)?;
        let survey = Survey::take(machine, &Asker(machine), call, install);
        let targets = call.has_targets().then(|| {
            Selection::choose(machine.settings(), call, &clang.capabilities, &survey.gpus)
        });
        let device_code = DeviceCode::decide(machine, call, install, targets.as_ref())?;
        let speedup = Speedup::decide(
            machine,
            call,
            launcher.is_some(),
            survey.clang_takes_jobs_flag,
        )?;
        let context = Context {
            machine,
            call,
            install,
            clang,
            survey: &survey,
            targets: targets.as_ref(),
            device_code: &device_code,
        };
        Ok(Self {
            launcher,
            compiler: clang.program.path.clone(),
            arguments: Edited::new(&call.args, rules::changes(&context)?),
            environment: search_path(machine, install, clang)
                .map(|path| (vars::PATH, path))
                .into_iter()
                .collect(),
            warnings: rules::warnings(&context)?,
            targets,
            device_code,
            speedup,
        })
    }

    /// The launcher, if any, and the compiler.
    pub fn programs(&self) -> Vec<BString> {
        self.launcher
            .iter()
            .chain([&self.compiler])
            .map(|path| path.to_word())
            .collect()
    }

    pub fn command(&self) -> Vec<BString> {
        [self.programs(), self.arguments.compact()].concat()
    }
}

/// A missing HIP is reported first, since it is usually the cause of the other missing parts.
fn required_clang<'a>(call: &Invocation, install: &'a Install) -> Result<&'a Clang> {
    let needs_hip = (call.compiles_hip() && call.summary.allows_gpu_headers)
        || (call.links_runtime() && install.request.library.is_none());
    match (&install.hip, &install.clang) {
        (Err(hip), Err(clang)) if needs_hip => {
            Err(hip.clone().note(format!("also: {}", clang.message)))
        }
        (Err(hip), _) if needs_hip => Err(hip.clone()),
        _ => install.clang(),
    }
}

fn find_launcher(machine: &dyn Machine) -> Result<Option<Path>> {
    let Some(named) = machine.path_variable(vars::HIP_CLANG_LAUNCHER) else {
        return Ok(None);
    };
    let is_path = named
        .path
        .text()
        .iter()
        .any(|&byte| machine.os().is_separator(byte));
    let found = if is_path {
        Some(named.path.clone()).filter(|path| machine.is_program(path))
    } else {
        machine.find_program(named.path.text())
    };
    found.map(Some).ok_or_else(|| {
        Diagnostic::new(format!("cannot find the launcher {named}"))
            .note("it must be one program, by its path or its name on PATH, with no arguments")
            .fix(format!(
                "correct it, or {}",
                machine.os().unset_command(vars::HIP_CLANG_LAUNCHER)
            ))
    })
}

/// Windows finds DLLs and clang's helpers through `PATH`, and the SDK does not put itself there.
fn search_path(machine: &dyn Machine, install: &Install, clang: &Clang) -> Option<BString> {
    if !machine.os().is_windows() {
        return None;
    }
    let mut folders = vec![clang.program.path.parent()];
    folders.extend(install.hip.iter().map(|hip| hip.root.path.join("bin")));
    folders.dedup();
    let entries = folders
        .iter()
        .map(|folder| machine.absolute(folder).to_word())
        .chain(machine.variable(vars::PATH));
    Some(bstr::join(";", entries).into())
}
