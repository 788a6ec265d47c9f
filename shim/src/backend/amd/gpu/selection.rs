//! Which targets a command builds for. The first source that names any wins: flags,
//! `HCC_AMDGPU_TARGET`, a link's inputs, `target.lst`, this machine's GPUs, clang's default.
//! Targets in clang's config files are added to those.

use super::defaults::Defaults;
use super::flags::{self, NATIVE};
use crate::backend::amd::invocation::Invocation;
use crate::backend::amd::link_inputs::LinkInputs;
use crate::clang::capabilities::Capabilities;
use crate::clang::opt;
use crate::cmdline::{Arg, Query};
use crate::gpu::target::Target;
use crate::machine::origin::Source;
use crate::machine::settings::Settings;
use crate::machine::{Guess, Origin};

/// The targets of one command, sorted.
pub(crate) struct Selection {
    pub targets: Vec<Target>,
    /// The targets that no option names, for which we must add `--offload-arch`.
    pub implicit: Vec<Target>,
    pub origin: Origin,
    /// What `native` stands for; empty if it is not asked for or no GPU is found.
    pub native: Vec<Target>,
}

impl Selection {
    pub(crate) fn choose(
        settings: &Settings,
        call: &Invocation,
        clang: &Capabilities,
        defaults: &Defaults,
    ) -> Self {
        let native = if flags::asks_for_native(settings, call) {
            defaults.gpus.clone()
        } else {
            Vec::new()
        };
        let (mut origin, mut implicit) = implicit_targets(settings, call, defaults, &native);
        let named = apply_options(call, &native, &[]);
        let mut targets = apply_options(call, &native, &implicit);

        if implicit.is_empty() && origin.is(Guess::MachineGpus) {
            origin = flags::last_naming(call.seen()).unwrap_or(origin);
        }
        if targets.is_empty() && !call.seen().has(opt::offload_targets_EQ) {
            targets.push(Target::new(clang.default_target));
            origin = Origin::Guess(Guess::ClangDefault);
        }
        implicit.retain(|target| targets.contains(target) && !named.contains(target));
        implicit.sort();
        implicit.dedup();
        Self {
            targets,
            implicit,
            origin,
            native,
        }
    }

    pub(crate) fn is_clang_default(&self) -> bool {
        self.origin.is(Guess::ClangDefault)
    }

    pub(crate) fn has_unresolved_native(&self) -> bool {
        self.targets.iter().any(|target| target.processor == NATIVE)
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.targets.iter().map(Target::to_string).collect()
    }
}

/// Where the targets come from, and the targets themselves unless options name them already.
fn implicit_targets(
    settings: &Settings,
    call: &Invocation,
    defaults: &Defaults,
    native: &[Target],
) -> (Origin, Vec<Target>) {
    match flags::users_choice(settings, call) {
        Some(variable @ Origin::Variable(_)) => {
            let ids = flags::variable_ids(settings);
            let targets = ids.iter().flat_map(|id| meaning_of(id, native));
            (variable, targets.collect())
        }
        Some(flag) => (flag, Vec::new()),
        None => unnamed_targets(&call.link_inputs, defaults),
    }
}

/// A link takes the targets of its inputs, unless every input has code for the default targets.
fn unnamed_targets(inputs: &LinkInputs, defaults: &Defaults) -> (Origin, Vec<Target>) {
    let (origin, usual) = match defaults.listed() {
        Some(list) => (list.origin(), list.targets.clone()),
        None => (Origin::Guess(Guess::MachineGpus), defaults.gpus.clone()),
    };
    let can_keep = !usual.is_empty() && usual.iter().all(|target| inputs.all_serve(target));
    match inputs.targets() {
        Some(held) if !can_keep => held,
        _ => (origin, usual),
    }
}

/// In clang's order: the config files, then what we put first on the command line, then the rest.
fn apply_options(call: &Invocation, native: &[Target], implicit: &[Target]) -> Vec<Target> {
    let is_configured = |arg: &Arg| matches!(arg.source(), Source::ConfigFile { .. });
    let options = flags::target_options(call.seen());
    let (configured, rest): (Vec<_>, Vec<_>) = options.partition(|arg| is_configured(arg));

    let mut targets = Vec::new();
    for arg in configured {
        apply_option(&arg, native, &mut targets);
    }
    targets.extend_from_slice(implicit);
    for arg in rest {
        apply_option(&arg, native, &mut targets);
    }
    targets.sort();
    targets.dedup();
    targets
}

fn meaning_of(id: &str, native: &[Target]) -> Vec<Target> {
    if id == NATIVE && !native.is_empty() {
        native.to_vec()
    } else {
        vec![Target::new(id)]
    }
}

fn apply_option(arg: &Arg, native: &[Target], targets: &mut Vec<Target>) {
    for id in flags::ids(arg.value()) {
        let named = meaning_of(&id, native);
        if arg.is(opt::offload_arch_EQ) {
            targets.extend(named);
        } else if id == "all" {
            targets.clear();
        } else {
            targets.retain(|target| !named.contains(target));
        }
    }
}
