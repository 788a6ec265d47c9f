//! The backend for NVIDIA's GPUs, which runs nvcc.

mod audit;
mod cmake_trial;
mod detected;
mod escape;
mod facts;
pub(crate) mod gpus;
pub(crate) mod headers;
pub(crate) mod host_compiler;
pub(crate) mod install;
pub(crate) mod invocation;
mod language_split;
pub(crate) mod layout;
mod link_inputs;
mod listing;
pub(crate) mod options;
pub(crate) mod options_files;
mod rules;
mod search;
pub(crate) mod source;
pub(crate) mod targets;
#[cfg(test)]
mod tests;
pub(crate) mod toolkit;

use bstr::{BString, ByteVec};

use super::compiler_cache::Cache;
use super::hipcc_options;
use super::install::{HipInstall, Request};
use super::interface::{Backend, Platform};
use super::invoked_as::InvokedAs;
use crate::base::{Diagnostic, Path, Result};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::edit::Edited;
use crate::cmdline::{Arg, Query};
use crate::machine::{Machine, Probe, Sourced, vars};
use crate::plan::{Driver, Plan, Steps, Targets, Workload};
pub(crate) use detected::Nvidia;
use facts::ProbedFacts;
use install::Install;
use invocation::Invocation;
use language_split::LanguageSplit;
use rules::Context;

const QUIET: &str = " -Wno-deprecated-gpu-targets";

const NVCC: Driver = Driver {
    name: "nvcc",
    lists_jobs: false,
    reads_response_files: false,
    cleans_up: false,
    jobs_option: "--threads=",
};

pub(crate) static PLATFORM: Platform = Platform {
    name: "nvidia",
    compiler: "nvcc",
    runtime: "cuda",
    purpose: "finds HIP and CUDA, and runs nvcc with them",
    options: |_| include_str!("help.txt").to_owned(),
    after_options: "nvcc's own options follow.\n",
    compiler_questions: &[opt::version, opt::help],
};

impl Backend for Nvidia<'_> {
    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn args(&self) -> &[Arg] {
        &self.call.args
    }

    fn phase(&self) -> Phase {
        self.call.phase
    }

    fn install(&self) -> &HipInstall {
        &self.install
    }

    fn compiler(&self) -> Result<&Path> {
        Ok(&self.install.cuda()?.nvcc)
    }

    fn plan(&self, probe: &dyn Probe) -> Result<Plan> {
        self.apply_rules(&ProbedFacts::gather(self, probe)?)
    }

    fn search_dirs(&self) -> Vec<Sourced> {
        self.install.candidates(self.machine)
    }

    fn compile_flags(&self, _: &dyn Probe) -> Result<BString> {
        let dirs = [
            self.install.cuda()?.include_dir.clone(),
            Some(self.install.hip()?.include_dir()),
        ];
        let mut flags = BString::from(QUIET);
        // Naming /usr/include would break the C++ library's `#include_next`.
        for dir in dirs
            .iter()
            .flatten()
            .filter(|it| it.text() != "/usr/include")
        {
            flags.push_str(dir.after(" -isystem "));
        }
        Ok(flags)
    }

    fn link_flags(&self, _: &dyn Probe) -> Result<BString> {
        let mut flags = BString::from(format!("{QUIET} -lcuda -lcudart"));
        if let Some(dir) = self.install.cuda()?.library_dir(self.machine) {
            flags.push_str(dir.after(" -L"));
        }
        Ok(flags)
    }

    fn verbose_paths(&self) -> Vec<(&'static str, Result<Path>)> {
        vec![(
            vars::CUDA_PATH,
            self.install.cuda().map(|it| it.root.path.clone()),
        )]
    }
}

impl<'a> Nvidia<'a> {
    pub(super) fn parse(
        machine: &dyn Machine,
        invoked_as: InvokedAs,
        typed: &[BString],
    ) -> Result<Invocation> {
        if invoked_as == InvokedAs::Clang {
            let message = "this program stands in for AMD's clang, and HIP_PLATFORM is nvidia";
            let unset = machine.os().unset_command(vars::HIP_PLATFORM);
            return Err(Diagnostic::new(message).fix(format!("call hipcc, or {unset}")));
        }
        Invocation::read(machine, invoked_as, typed)
    }

    pub(crate) fn detect(machine: &'a dyn Machine, call: Invocation) -> Result<Self> {
        let request = install::request(machine, &call)?;
        Self::with_parts(machine, call, request)
    }

    pub(crate) fn with_parts(
        machine: &'a dyn Machine,
        call: Invocation,
        request: Request,
    ) -> Result<Self> {
        let install = Install::detect(machine, request)?;
        Ok(Self::new(machine, call, install))
    }

    fn apply_rules(&self, facts: &ProbedFacts) -> Result<Plan> {
        let (machine, call, install) = self.unpack();
        let cuda = install.cuda()?;
        let (targets, cache) = (&facts.targets, facts.cache.as_ref());
        let context = Context {
            machine,
            call,
            install,
            cuda,
            host: facts.host.as_ref(),
            targets,
            cache,
            rdc_objects: &facts.rdc_objects,
            language_split: &LanguageSplit::of(machine.os(), call),
        };
        let rules::Runs {
            mut changes,
            earlier: mut earlier_runs,
            audit,
        } = rules::apply(&context)?;
        earlier_runs.extend(listing::set_aside(&context, &mut changes)?);
        let has_targets = call.compiles_cuda() || call.phase == Phase::Link;
        // nvcc's variables are emptied, so that it does not read them again.
        let variables = options_files::given_variables(machine);
        let mut environment = Vec::from_iter(variables.map(|(name, _)| (name, BString::default())));
        environment.extend(cache.and_then(Cache::variable));
        Ok(Plan {
            launcher: None,
            compiler: cuda.nvcc.clone(),
            steps: Steps {
                scratch_files: rules::device_link::scratch_files(&context),
                earlier_runs,
                cmake_linker: cmake_trial::linker(machine, call),
                stale_output: rules::static_library::output(&context),
                optional_argument: rules::device::portable_ptx_option(&context)
                    .filter(|_| call.phase >= Phase::Compile),
                compile_audit: audit,
                cache_digest: cache.map(|cache| listing::cache_digest(&context, cache, &changes)),
                ..Steps::default()
            },
            arguments: Edited::new(&call.args, changes),
            environment,
            warnings: warnings(machine, call, targets),
            workload: workload(machine, call),
            targets: has_targets.then(|| Targets {
                ids: targets.names(),
                origin: targets.origin.clone(),
            }),
        })
    }
}

fn warnings(
    machine: &dyn Machine,
    call: &Invocation,
    targets: &targets::Targets,
) -> Vec<Diagnostic> {
    // Build systems discard a query's answer when anything is on stderr.
    if call.phase == Phase::Query || call.args.has(opt::w) {
        return Vec::new();
    }
    let mut warnings = targets.warnings.clone();
    warnings.extend(install::outdated_platform(machine));
    warnings
}

fn workload(machine: &dyn Machine, call: &Invocation) -> Workload {
    Workload {
        driver: &NVCC,
        phase: call.phase,
        output: call.output().map(|it| machine.path(it)),
        compiles_hip_source: call.compiles_cuda() && call.phase >= Phase::Compile,
        inputs: call.files().map(|it| machine.path(it)).collect(),
        links_device_code: false,
        assembly_option: None,
        streams: Vec::new(),
        writes_to_stdout: call.stdout_is_product(),
        option_needing_driver: None,
        jobs_flag: hipcc_options::jobs_flag(&call.args),
        compiler_takes_jobs_flag: false,
        split_flag: None,
        compiler_spaces_empty_rules: false,
        compiler_precompiles_cxx20: false,
        refuses_colour: false,
        forces_colour: false,
    }
}
