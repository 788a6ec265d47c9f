//! The backend for AMD's GPUs, which runs clang.

mod answers;
mod cache_digest;
pub(crate) mod configure;
mod cuid;
mod default_target;
mod dependencies;
mod detected;
pub(crate) mod device_code;
mod facts;
pub(crate) mod gpu;
pub(crate) mod host_library;
pub(crate) mod install;
pub(crate) mod invocation;
pub(super) mod link_inputs;
mod nvcc_spellings;
pub(crate) mod options;
pub(crate) mod rules;
mod split_values;
mod static_library;
#[cfg(test)]
mod tests;
mod workload;
mod wrapper_headers;

use bstr::BString;

use super::compiler_cache::Cache;
use super::install::{HipInstall, Request};
use super::interface::{Backend, Platform};
use super::invoked_as::InvokedAs;
use crate::base::{Path, Result};
use crate::clang::program::Clang;
use crate::clang::summary::Phase;
use crate::clang::{device_rules, opt};
use crate::cmdline::Arg;
use crate::cmdline::edit::Edited;
use crate::machine::{Machine, Probe, Sourced, vars};
use crate::plan::{Listing, Plan, Steps, Targets};
pub(crate) use detected::Amd;
use device_code::DeviceCode;
use facts::ProbedFacts;
use install::Install;
use invocation::Invocation;
use rules::Context;

pub(crate) static PLATFORM: Platform = Platform {
    name: "amd",
    compiler: "clang",
    runtime: "rocclr",
    purpose: "finds ROCm and runs clang with it",
    options: answers::options,
    after_options: "Clang's own options follow.\n\n",
    compiler_questions: &[opt::v, opt::_HASH_HASH_HASH, opt::version, opt::help],
};

impl Backend for Amd<'_> {
    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn args(&self) -> &[Arg] {
        &self.call.args
    }

    fn phase(&self) -> Phase {
        self.call.phase()
    }

    fn install(&self) -> &HipInstall {
        &self.install
    }

    fn compiler(&self) -> Result<&Path> {
        Ok(&self.install.clang()?.program.path)
    }

    fn plan(&self, probe: &dyn Probe) -> Result<Plan> {
        let mut facts = ProbedFacts::gather(self, probe)?;
        facts.dependency_listing = self.listing(probe, facts.clang_takes_jobs_flag);
        self.apply_rules(&facts)
    }

    fn search_dirs(&self) -> Vec<Sourced> {
        self.install.candidates(self.machine)
    }

    fn compile_flags(&self, probe: &dyn Probe) -> Result<BString> {
        Ok(answers::compile_flags(self, probe))
    }

    fn link_flags(&self, probe: &dyn Probe) -> Result<BString> {
        answers::link_flags(self, probe)
    }

    fn verbose_paths(&self) -> Vec<(&'static str, Result<Path>)> {
        answers::paths(self.machine, &self.install)
    }
}

impl<'a> Amd<'a> {
    pub(crate) fn parse(
        machine: &dyn Machine,
        invoked_as: InvokedAs,
        typed: &[BString],
    ) -> Result<Invocation> {
        Invocation::read(machine, invoked_as, typed)
    }

    /// Finds the install, and adds to `call` what clang's config files and the link's inputs imply.
    pub(crate) fn detect(machine: &'a dyn Machine, call: Invocation) -> Result<Self> {
        let (mut call, install) = configure::detect(machine, call)?;
        link_inputs::adopt::adopt(machine, &mut call, &install)?;
        Ok(Self::new(machine, call, install))
    }

    pub(crate) fn with_parts(
        machine: &'a dyn Machine,
        call: Invocation,
        request: Request,
    ) -> Result<Self> {
        let install = Install::detect(machine, request)?;
        Ok(Self::new(machine, call, install))
    }

    /// How the device passes come to list their headers, if the command asks for dependencies.
    fn listing(&self, probe: &dyn Probe, has_parallel_passes: bool) -> Option<Listing> {
        let (machine, call, _) = self.unpack();
        let request = dependencies::Request::of(call).filter(|it| it.has_device_passes())?;
        let lists_all = request.lists_system_headers;
        if request.fits_main_run(machine, has_parallel_passes) {
            return Some(Listing::InMainRun(device_rules::options(lists_all).into()));
        }
        listing_run(machine, probe, call, lists_all).map(Listing::OwnRun)
    }

    fn apply_rules(&self, facts: &ProbedFacts) -> Result<Plan> {
        let (machine, call, install) = self.unpack();
        let clang = install.clang()?;
        let (targets, cache) = (facts.targets.as_ref(), facts.cache.as_ref());
        let device_code = DeviceCode::decide(self, targets.map(|it| it.targets.as_slice()))?;
        if let Some(refusal) = &facts.refusal {
            return Err(refusal.clone());
        }

        let context = Context {
            machine,
            call,
            install,
            clang,
            facts,
            targets,
            device_code: &device_code,
        };
        let mut changes = rules::changes(&context)?;
        let mut variables = rules::variables(&context);
        let cache_digest = cache.map(|it| cache_digest::of(&context, it, &changes));
        changes.extend(cache.and_then(|it| cache_digest::spare_device_passes(&context, it)));
        variables.extend(cache.and_then(Cache::variable));
        variables.extend(environment(machine, install, clang));
        let (earlier_runs, changes) = static_library::divide(&context, changes)?;
        let listing = facts.dependency_listing.clone();
        let names_our_headers = |request: &dependencies::Request| {
            request.lists_system_headers && !facts.wrapper_headers.is_empty()
        };
        let dependencies = dependencies::Request::of(call)
            .filter(|request| listing.is_some() || names_our_headers(request))
            .map(|request| request.with(machine, listing));
        Ok(Plan {
            launcher: None,
            compiler: clang.program.path.clone(),
            arguments: Edited::new(&call.args, changes),
            steps: Steps {
                scratch_files: rules::stand_ins::files(&context),
                earlier_runs,
                dependencies,
                cache_digest,
                kernel_warning: default_target::warning(&context),
                link_audit: link_inputs::audit::wanted(&context),
                ..Steps::default()
            },
            environment: variables,
            warnings: rules::warnings(&context)?,
            workload: workload::of(&context),
            targets: targets.map(|it| Targets {
                ids: it.names(),
                origin: it.origin.clone(),
            }),
        })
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
        let listing = Amd::detect(machine, Invocation::read(machine, call.invoked_as, &typed)?)?;
        let facts = ProbedFacts::gather(&listing, probe)?;
        Ok(listing.apply_rules(&facts)?.arguments.expanded())
    };
    plan()
        .inspect_err(|error| log::warn!("the device passes cannot be listed: {}", error.message))
        .ok()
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
