//! The facts that cost a process, a long read or a file. They are gathered before planning, and only for a
//! command that needs them.

use super::cuid;
use super::gpu::defaults::Defaults;
use super::gpu::refusal::Check;
use super::gpu::selection::Selection;
use super::link_inputs::placement;
use super::wrapper_headers::{self, WrapperHeader};
use crate::backend::amd::detected::Amd;
use crate::backend::compiler_cache::Cache;
use crate::backend::{hipcc_options, nvidia};
use crate::base::{Diagnostic, Path, Result};
use crate::clang::program::Clang;
use crate::cmdline::Query;
use crate::machine::Probe;
use crate::plan::Listing;

/// The option that carries our digest to a compiler cache. Clang ignores `-fno-builtin-` for an
/// unknown name. `-frandom-seed` would not do, since ccache can be told to ignore it.
const DIGEST_OPTION: &str = "-fno-builtin-hipshim_";

/// What planning may know beyond the command, the settings and the install.
pub(crate) struct ProbedFacts {
    pub default_targets: Defaults,
    /// Present when the command generates device code.
    pub targets: Option<Selection>,
    /// Why one of the targets cannot be built.
    pub refusal: Option<Diagnostic>,
    /// Whether the command has `-parallel-jobs`, and this clang takes it.
    pub clang_takes_jobs_flag: bool,
    pub cache: Option<Cache>,
    /// The id of the source, if a prefix map asks for one that is the same in any directory.
    pub cuid: Option<u128>,
    /// Each wrapper header that the command needs, and its directory.
    pub wrapper_headers: Vec<(&'static WrapperHeader, Result<Path>)>,
    /// For a link with gigabytes of device code.
    pub linker_script: Option<Result<Path>>,
    /// Present when the device passes' headers have to be added to the dependencies.
    pub dependency_listing: Option<Listing>,
}

impl ProbedFacts {
    pub(super) fn gather(amd: &Amd, probe: &dyn Probe) -> Result<Self> {
        let (machine, call, _) = amd.unpack();
        let clang = required_clang(amd)?;
        if let Some(error) = &call.config_error {
            return Err(error.clone());
        }
        let (compiler, args) = (&clang.program.path, call.seen());
        let cache = match call.compiles() {
            true => Cache::find(machine, probe, compiler, call.phase(), args, DIGEST_OPTION)?,
            false => None,
        };
        let headers = wrapper_headers::needed(amd, clang);
        let has_jobs_flag = call.args.has(hipcc_options::parallel_jobs_EQ);
        let mut facts = Self {
            default_targets: Defaults::default(),
            targets: None,
            refusal: None,
            clang_takes_jobs_flag: has_jobs_flag && takes_jobs_flag(probe, compiler),
            cache,
            cuid: cuid::for_mapped_source(machine, call),
            wrapper_headers: headers.map(|it| (it, probe.provide(&it.file))).collect(),
            dependency_listing: None,
            linker_script: placement::needs_script(machine, call).then(|| linker_script(probe)),
        };
        if call.has_targets() {
            facts.default_targets = Defaults::gather(amd, probe);
            let defaults = &facts.default_targets;
            let selection =
                Selection::choose(machine.settings(), call, &clang.capabilities, defaults);
            let check = Check {
                amd,
                clang,
                defaults,
            };
            facts.refusal = check.run(probe, &selection).err();
            facts.targets = Some(selection);
        }
        Ok(facts)
    }
}

/// A missing HIP is reported first, since it is usually the cause of the other missing parts.
fn required_clang<'a>(amd: &'a Amd) -> Result<&'a Clang> {
    let (machine, call, install) = amd.unpack();
    let needs_headers = call.compiles_hip() && call.summary.allows_gpu_headers;
    let needs_runtime = call.links_runtime() && install.request.library.is_none();
    if let Err(no_hip) = &install.hip
        && (needs_headers || needs_runtime)
    {
        let no_clang = install.clang.as_ref().err();
        let also = no_clang.map(|error| format!("also: {}", error.message));
        let other_vendor = nvidia::install::suggestion(machine);
        return Err(no_hip.clone().notes(also).notes(other_vendor));
    }
    install.clang()
}

fn linker_script(probe: &dyn Probe) -> Result<Path> {
    let script = &placement::LINKER_SCRIPT;
    Ok(probe.provide(script)?.join(script.name))
}

fn takes_jobs_flag(probe: &dyn Probe, clang: &Path) -> bool {
    let answer = probe.ask(clang, &["-parallel-jobs=1".into(), "--version".into()]);
    answer.is_some_and(|answer| answer.success)
}
