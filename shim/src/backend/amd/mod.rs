//! The backend for AMD's GPUs, which runs clang.

mod cache_digest;
mod configure;
mod cuid;
mod dependencies;
pub mod device_code;
pub mod facts;
pub mod gpu;
pub mod host_library;
pub mod install;
pub mod invocation;
pub mod link_inputs;
mod nvcc_spellings;
pub mod options;
pub mod rules;
mod static_library;
#[cfg(test)]
mod tests;
mod workload;
mod wrapper_headers;

use bstr::BString;

use super::compiler_cache::Cache;
use super::compiler_cache::caller::without_sccaches_language;
use super::interface::{Backend, Listing, Rewrite, Steps};
use super::invoked_as::InvokedAs;
use super::nvidia;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::base::vars;
use crate::clang::device_rules;
use crate::clang::program::Clang;
use crate::cmdline::edit::Edited;
use dependencies::Request;
use device_code::DeviceCode;
use gpu::selection::Selection;
use install::Install;

use facts::ProbedFacts;
use invocation::Invocation;
use rules::Context;

/// `HIP_PLATFORM=amd`.
pub struct Amd;

/// What a command's device code is built for, and with.
pub struct Decisions {
    /// Present when the command generates device code.
    pub targets: Option<Selection>,
    pub device_code: DeviceCode,
}

impl Backend for Amd {
    type Call = Invocation;
    type Install = Install;
    type ProbedFacts = ProbedFacts;
    type Decisions = Decisions;

    fn parse(
        machine: &dyn Machine,
        invoked_as: InvokedAs,
        typed: &[BString],
    ) -> Result<Invocation> {
        Invocation::read(
            machine,
            invoked_as,
            &without_sccaches_language(machine, typed),
        )
    }

    fn detect(machine: &dyn Machine, call: Invocation) -> Result<(Invocation, Install)> {
        let (mut call, install) = configure::detect(machine, call)?;
        link_inputs::adopt::adopt(machine, &mut call, &install)?;
        Ok((call, install))
    }

    fn compiler(install: &Install) -> Option<&Path> {
        Some(&install.clang.as_ref().ok()?.program.path)
    }

    fn facts(
        machine: &dyn Machine,
        probe: &dyn Probe,
        call: &Invocation,
        install: &Install,
    ) -> ProbedFacts {
        let mut facts = ProbedFacts::gather(machine, probe, call, install);
        if let Some(request) = Request::of(call) {
            let lists_all = request.lists_system_headers;
            facts.dependency_listing =
                if request.fits_main_run(machine, facts.clang_takes_jobs_flag) {
                    Some(Listing::InMainRun(device_rules::options(lists_all).into()))
                } else {
                    listing_run(machine, probe, call, lists_all).map(Listing::OwnRun)
                };
        }
        let hides_device_passes =
            |clang: &Clang| call.builds_device() && call.uses_new_driver(&clang.capabilities);
        if facts.has_cache() && install.clang.as_ref().is_ok_and(hides_device_passes) {
            facts.digest_listing = listing_run(machine, probe, call, true);
        }
        facts
    }

    fn rewrite<'a>(
        machine: &dyn Machine,
        call: &'a Invocation,
        install: &Install,
        facts: &ProbedFacts,
    ) -> Result<(Rewrite<'a>, Decisions)> {
        let clang = required_clang(machine, call, install)?;
        if let Some(error) = &call.config_error {
            return Err(error.clone());
        }
        let cache = facts.cache.clone()?;
        let targets = facts.targets.clone();
        let device_code = DeviceCode::decide(machine, call, install, targets.as_ref())?;
        if let Some(refusal) = &facts.refusal {
            return Err(refusal.clone());
        }

        let context = Context {
            machine,
            call,
            install,
            clang,
            facts,
            targets: targets.as_ref(),
            device_code: &device_code,
        };
        let changes = rules::changes(&context)?;
        let mut variables = rules::variables(&context);
        let cache_digest = cache_digest::of(&context, &changes, &variables);
        variables.extend(cache.and_then(Cache::variable));
        variables.extend(environment(machine, install, clang));
        let (earlier_runs, changes) = static_library::divide(&context, changes)?;
        let dependencies = Request::of(call).zip(facts.dependency_listing.clone());
        let dependencies = dependencies.map(|(request, listing)| request.with(machine, listing));
        let rewrite = Rewrite {
            compiler: clang.program.path.clone(),
            args: &call.args,
            changes,
            steps: Steps {
                scratch_files: rules::stand_ins::files(&context),
                earlier_runs,
                dependencies,
                cache_digest,
            },
            environment: variables,
            warnings: rules::warnings(&context)?,
            workload: workload::of(&context),
        };
        Ok((
            rewrite,
            Decisions {
                targets,
                device_code,
            },
        ))
    }
}

/// The arguments with which clang prints the rules of a command's device passes, and does no more.
/// `None` where those passes cannot run, as for a target that this clang lacks.
fn listing_run(
    machine: &dyn Machine,
    probe: &dyn Probe,
    call: &Invocation,
    lists_system_headers: bool,
) -> Option<Vec<BString>> {
    let typed = dependencies::listing_words(machine, call, lists_system_headers)?;
    let plan = || -> Result<Vec<BString>> {
        let (call, install) =
            Amd::detect(machine, Invocation::read(machine, call.invoked_as, &typed)?)?;
        let facts = ProbedFacts::gather(machine, probe, &call, &install);
        let (rewrite, _) = Amd::rewrite(machine, &call, &install, &facts)?;
        Ok(Edited::new(rewrite.args, rewrite.changes).expanded())
    };
    plan()
        .inspect_err(|error| log::warn!("the device passes cannot be listed: {}", error.message))
        .ok()
}

/// A missing HIP is reported first, since it is usually the cause of the other missing parts.
fn required_clang<'a>(
    machine: &dyn Machine,
    call: &Invocation,
    install: &'a Install,
) -> Result<&'a Clang> {
    let needs_headers = call.compiles_hip() && call.summary.allows_gpu_headers;
    let needs_runtime = call.links_runtime() && install.request.library.is_none();
    if let Err(no_hip) = &install.hip
        && (needs_headers || needs_runtime)
    {
        let no_clang = install.clang.as_ref().err();
        let also = no_clang.map(|error| format!("also: {}", error.message));
        let other_vendor = no_clang.and_then(|_| nvidia::install::suggestion(machine));
        return Err(no_hip.clone().notes(also).notes(other_vendor));
    }
    install.clang()
}

/// Windows finds DLLs and clang's helpers through `PATH`, and the SDK does not put itself there.
fn environment(
    machine: &dyn Machine,
    install: &Install,
    clang: &Clang,
) -> Vec<(&'static str, BString)> {
    if !machine.os().is_windows() {
        return Vec::new();
    }
    let mut dirs = vec![clang.program.path.parent()];
    dirs.extend(install.hip.iter().map(|hip| hip.root.path.join("bin")));
    dirs.dedup();

    let absolute = |dir: &Path| machine.absolute(dir).to_word();
    let mut entries: Vec<BString> = dirs.iter().map(absolute).collect();
    entries.extend(machine.settings().search_path_text.clone());
    vec![(vars::PATH, bstr::join(";", entries).into())]
}
