//! The facts that cost a process or a long read.

use std::collections::BTreeSet;

use super::host_compiler::HostCompiler;
use super::install::Install;
use super::invocation::Invocation;
use super::options::{self, value_of};
use super::source::Kind;
use super::targets::Targets;
use crate::backend::compiler_cache::Cache;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::arg::Arg;
use crate::cmdline::query::Query;
use crate::fatbin::cuda;
use crate::fatbin::file::Input;

/// Each is an error only once the plan is made.
pub struct Survey {
    pub targets: Result<Targets>,
    /// Why nvcc would refuse the host's compiler.
    pub host_verdict: Result<()>,
    pub cache: Result<Option<Cache>>,
}

impl Survey {
    pub fn take(
        machine: &dyn Machine,
        probe: &dyn Probe,
        call: &Invocation,
        install: &Install,
    ) -> Self {
        let mut targets = Targets::of(machine, call);
        // Left to its default, nvcc would link no kernel of theirs, and only warn.
        if let Ok(targets) = &mut targets
            && targets.is_default()
            && call.phase == Phase::Link
            && call.last_seen(options::options_file).is_none()
        {
            targets.adopt(targets_of_inputs(machine, call));
        }
        Self {
            targets,
            cache: if call.compiles() {
                Cache::find(machine, probe, call.phase, &call.args)
            } else {
                Ok(None)
            },
            host_verdict: check_host(machine, probe, call, install),
        }
    }
}

fn check_host(
    machine: &dyn Machine,
    probe: &dyn Probe,
    call: &Invocation,
    install: &Install,
) -> Result<()> {
    // An options file may name another compiler.
    let lift_check = [options::allow_unsupported_compiler, options::options_file];
    if !call.compiles_cuda() || lift_check.iter().any(|it| call.last_seen(*it).is_some()) {
        return Ok(());
    }
    let cuda = install.cuda()?;
    // nvcc says in one line that it has none, and on Windows it has other ways to find one.
    let host = HostCompiler::find(machine, call, cuda);
    host.map_or(Ok(()), |host| host.check(machine, probe, cuda))
}

/// What cannot be read is left to the linkers.
fn targets_of_inputs(machine: &dyn Machine, call: &Invocation) -> BTreeSet<String> {
    let read = |path: Path| {
        let file = Input::open(&path).ok()??;
        cuda::relocatable_targets(file.region(), &path).ok()
    };
    let objects = call
        .inputs
        .iter()
        .filter(|input| input.kind == Kind::Object);
    let mut files: Vec<Path> = objects
        .map(|input| machine.path(call.file(input)))
        .collect();
    files.extend(
        call.args
            .all(opt::l)
            .filter_map(|arg| archive_of(machine, call, arg)),
    );
    let paths = files.iter().filter_map(|file| machine.on_disk(file));
    paths.filter_map(read).flatten().collect()
}

/// The device linker takes an archive even where a shared library lies beside it.
fn archive_of(machine: &dyn Machine, call: &Invocation, library: &Arg) -> Option<Path> {
    let name = match machine.os() {
        Os::Linux => format!("lib{}.a", value_of(library)),
        Os::Windows => format!("{}.lib", value_of(library)),
    };
    let mut files = call
        .args
        .all(opt::L)
        .map(|it| machine.path(value_of(it)).join(&name));
    files.find(|file| machine.is_file(file))
}
