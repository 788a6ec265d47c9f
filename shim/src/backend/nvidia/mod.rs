//! The backend for NVIDIA's GPUs, which runs nvcc.

mod cache_digest;
mod escape;
mod facts;
pub mod headers;
pub mod host_compiler;
pub mod install;
pub mod invocation;
mod language_split;
pub mod layout;
mod link_inputs;
mod listing;
mod options;
mod rules;
mod search;
mod source;
mod targets;
#[cfg(test)]
mod tests;
pub mod toolkit;

use bstr::BString;

use super::compiler_cache::Cache;
use super::compiler_cache::caller::without_sccaches_language;
use super::hipcc_options;
use super::interface::{Backend, Driver, Rewrite, Steps, Workload};
use super::invoked_as::InvokedAs;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::base::vars;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::query::Query;
use facts::ProbedFacts;
use install::Install;
use invocation::Invocation;
use language_split::LanguageSplit;
use rules::Context;
use targets::Targets;

/// `HIP_PLATFORM=nvidia`.
pub struct Nvidia;

impl Backend for Nvidia {
    type Call = Invocation;
    type Install = Install;
    type ProbedFacts = ProbedFacts;
    /// Present when the command generates device code.
    type Decisions = Option<Targets>;

    fn parse(
        machine: &dyn Machine,
        invoked_as: InvokedAs,
        typed: &[BString],
    ) -> Result<Invocation> {
        if invoked_as == InvokedAs::Clang {
            let message = "this program stands in for AMD's clang, and HIP_PLATFORM is nvidia";
            let unset = machine.os().unset_command(vars::HIP_PLATFORM);
            return Err(Diagnostic::new(message).fix(format!("call hipcc, or {unset}")));
        }
        Invocation::read(
            machine,
            invoked_as,
            &without_sccaches_language(machine, typed),
        )
    }

    fn detect(machine: &dyn Machine, call: Invocation) -> Result<(Invocation, Install)> {
        let install = Install::detect(machine, install::request(machine, &call)?)?;
        Ok((call, install))
    }

    fn compiler(install: &Install) -> Option<&Path> {
        Some(&install.cuda.as_ref().ok()?.nvcc)
    }

    fn facts(
        machine: &dyn Machine,
        probe: &dyn Probe,
        call: &Invocation,
        install: &Install,
    ) -> ProbedFacts {
        ProbedFacts::gather(machine, probe, call, install)
    }

    fn rewrite<'a>(
        machine: &dyn Machine,
        call: &'a Invocation,
        install: &Install,
        facts: &ProbedFacts,
    ) -> Result<(Rewrite<'a>, Option<Targets>)> {
        let cuda = install.cuda()?;
        let targets = facts.targets.clone()?;
        check_headers(machine, call, install)?;
        facts.host_verdict.clone()?;
        let cache = facts.cache.clone()?;

        let context = Context {
            machine,
            call,
            install,
            cuda,
            targets: &targets,
            cache,
            rdc_objects: &facts.rdc_objects,
            language_split: &LanguageSplit::of(machine.os(), call),
        };
        let (mut changes, mut earlier_runs) = rules::apply(&context)?;
        earlier_runs.extend(listing::set_aside(&context, &mut changes)?);
        let rewrite = Rewrite {
            compiler: cuda.nvcc.clone(),
            args: &call.args,
            steps: Steps {
                scratch_files: rules::device_link::scratch_files(&context),
                earlier_runs,
                dependencies: None,
                cache_digest: cache.map(|cache| cache_digest::of(&context, cache, &changes)),
            },
            changes,
            environment: Vec::from_iter(cache.and_then(Cache::variable)),
            warnings: warnings(machine, call),
            workload: workload(machine, call),
        };
        let has_targets = call.compiles_cuda() || call.phase == Phase::Link;
        Ok((rewrite, has_targets.then_some(targets)))
    }
}

fn check_headers(machine: &dyn Machine, call: &Invocation, install: &Install) -> Result<()> {
    if !call.compiles_cuda() || call.args.has(opt::no_offload_inc) {
        return Ok(());
    }
    headers::require_nvidia_part(machine, install)?;
    if machine.settings().warns_of_mismatch.clone()? {
        headers::require_new_enough(machine, install)?;
    }
    Ok(())
}

fn warnings(machine: &dyn Machine, call: &Invocation) -> Vec<Diagnostic> {
    // Build systems discard a query's answer when anything is on stderr.
    if call.phase == Phase::Query || call.args.has(opt::w) {
        return Vec::new();
    }
    Vec::from_iter(outdated_platform(machine))
}

pub fn outdated_platform(machine: &dyn Machine) -> Option<Diagnostic> {
    let is_outdated = *machine.settings().hip_platform.as_ref()? == "nvcc";
    is_outdated.then(|| Diagnostic::new("HIP_PLATFORM=nvcc is deprecated; use HIP_PLATFORM=nvidia"))
}

fn workload(machine: &dyn Machine, call: &Invocation) -> Workload {
    let paths = call
        .inputs
        .iter()
        .map(|input| machine.path(call.file(input)));
    Workload {
        driver: Driver::Nvcc,
        compiles_hip_source: call.compiles_cuda() && call.phase >= Phase::Compile,
        inputs: paths.collect(),
        streams: Vec::new(),
        writes_to_stdout: call.stdout_is_product(),
        option_needing_driver: None,
        jobs_flag: hipcc_options::jobs_flag(&call.args),
        compiler_takes_jobs_flag: false,
        refuses_colour: false,
    }
}
