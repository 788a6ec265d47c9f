//! The compilers of a build: what CMake recorded of each, and what each would use now.

use bstr::{BString, ByteSlice};
use serde::Serialize;

use super::dir::BuildDir;
use super::generated::Usage;
use super::variables::Variables;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::own_compiler::OwnCompiler;
use crate::backend::vendor::Command;
use crate::base::{Path, Result};
use crate::machine::real::RealMachine;
use crate::machine::{Machine, Probe};
use crate::tools::toolchain::Conventions;
use crate::tools::toolchain::Toolchain;
use crate::tools::toolchain::record::Record;
use crate::tools::toolchain::vendor::CONVENTIONS;

/// Text in the first line of our `hipcc --help`.
const HELP_MARK: &str = " (hipshim ";

/// The ways in which CMake can compile HIP, each by the variable that names its compiler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Cxx,
    Hip,
    FindHip,
}

/// What is behind a compiler's path.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Identity {
    Hipshim,
    /// Another program that runs ours, such as `mpicxx`.
    Wrapper,
    Other,
    Missing,
}

/// One compiler of the build.
pub(super) struct Compiler {
    pub role: Role,
    pub path: Path,
    /// The project set this compiler after CMake had tested a different one.
    pub is_replacement: bool,
    pub identity: Identity,
    /// False only if the build's rules could be read, and no rule runs this compiler.
    pub is_used: bool,
    pub compiles_hip: bool,
    /// `None` if CMake recorded nothing for this compiler, or the build's flags override the
    /// recorded install.
    pub record: Option<Record>,
    /// `None` unless the compiler is hipshim, and its environment in the build is known.
    pub present: Option<Present>,
}

/// What a compiler of ours would use if the build ran now.
pub(super) struct Present {
    pub machine: RealMachine,
    invoked_as: InvokedAs,
    flags: Vec<BString>,
    /// A launcher sets the compiler's variables, so a change in the user's shell has no effect.
    pub is_pinned: bool,
}

/// Where the facts about one compiler come from.
struct Sources<'a> {
    build: &'a BuildDir<'a>,
    role: Role,
    program: Path,
    is_replacement: bool,
    facts: Variables,
    usage: Option<&'a Usage>,
    /// The words that came with the compiler's name, as in `CXX="ccache hipcc"`.
    leading: Vec<BString>,
}

impl Role {
    pub(super) const ALL: [Self; 3] = [Self::Cxx, Self::Hip, Self::FindHip];

    pub(super) fn variable(self) -> &'static str {
        match self {
            Self::Cxx => "CMAKE_CXX_COMPILER",
            Self::Hip => "CMAKE_HIP_COMPILER",
            Self::FindHip => "HIP_HIPCC_EXECUTABLE",
        }
    }

    fn language(self) -> Option<&'static str> {
        match self {
            Self::Cxx => Some("CXX"),
            Self::Hip => Some("HIP"),
            Self::FindHip => None,
        }
    }
}

impl Compiler {
    /// The compilers that the build's rules run for a role, or else the compiler that CMake found for it.
    pub(super) fn all(
        real: &RealMachine,
        probe: &dyn Probe,
        build: &BuildDir,
        role: Role,
    ) -> Vec<Self> {
        let usages = build.rules.iter().flat_map(|rules| &rules.usages);
        let of_role = usages.filter(|usage| Some(usage.language) == role.language());
        let mut usages: Vec<Option<&Usage>> = of_role.map(Some).collect();
        if usages.is_empty() {
            usages.push(None);
        }
        // If several commands use one compiler, prefer the command that compiles HIP.
        usages.sort_by_key(|usage| !usage.is_some_and(Usage::compiles_as_hip));
        let mut all: Vec<Self> = Vec::new();
        for sources in usages
            .into_iter()
            .filter_map(|it| Sources::of(build, role, it))
        {
            if all.iter().all(|other| other.path != sources.program) {
                all.push(Self::of(real, probe, &sources));
            }
        }
        all
    }

    fn of(real: &RealMachine, probe: &dyn Probe, sources: &Sources) -> Self {
        let machine: &dyn Machine = real;
        let (build, role, path) = (sources.build, sources.role, sources.program.clone());
        let own = OwnCompiler::at(machine, &path);
        let identity = identify(machine, probe, &path, &sources.leading, own.as_ref());
        let own = own.filter(|_| identity == Identity::Hipshim);
        let is_used = build.rules.as_ref().is_none_or(|rules| match role {
            Role::FindHip => rules.uses_find_hip,
            Role::Cxx | Role::Hip => sources.usage.is_some(),
        });

        let is_replacement = sources.is_replacement;
        let record = sources.record().filter(|_| !is_replacement);
        let compiles_hip = role != Role::Cxx
            || (is_replacement
                && own
                    .as_ref()
                    .is_some_and(|it| it.invoked_as == InvokedAs::Hipcc))
            || record.as_ref().is_some_and(|record| record.shows_hip)
            || sources.usage.is_some_and(Usage::compiles_as_hip);
        let trial_flags = sources.trial_flags();
        let flags = sources.build_flags().unwrap_or_else(|| trial_flags.clone());
        let is_overruled = names_install(&flags) && !names_install(&trial_flags);
        let present = own.and_then(|own| sources.present(real, own, flags));
        Self {
            role,
            path,
            is_replacement,
            identity,
            is_used,
            compiles_hip,
            record: record.filter(|_| !is_overruled),
            present,
        }
    }

    pub(super) fn reaches_hipshim(&self) -> bool {
        matches!(self.identity, Identity::Hipshim | Identity::Wrapper)
    }
}

impl Present {
    pub(super) fn toolchain(&self) -> Result<Box<dyn Toolchain + '_>> {
        Command::parse(&self.machine, self.invoked_as, &self.flags)?.toolchain(&self.machine)
    }
}

impl<'a> Sources<'a> {
    /// `None` when the build has no such compiler.
    fn of(build: &'a BuildDir, role: Role, usage: Option<&'a Usage>) -> Option<Self> {
        let machine = build.machine;
        let facts = match role.language() {
            Some(language) => build.compiler_facts(language),
            None => Variables::of_script(machine.os(), b""),
        };
        // A compiler set by a toolchain file is not in the cache. After a failed compiler test,
        // only the cache names the compiler.
        let recorded = facts.path(role.variable());
        let mut found = recorded.or_else(|| build.cache.path(role.variable()))?;
        if !found.is_absolute() {
            found = machine.find_program(found.text()).unwrap_or(found);
        }
        let replacement = usage.and_then(|it| it.other_compiler(machine, &found));
        let mut leading = facts.words(&format!("{}_ARG1", role.variable()));
        leading.retain(|_| replacement.is_none());
        Some(Self {
            build,
            role,
            is_replacement: replacement.is_some(),
            program: replacement.unwrap_or(found),
            facts,
            usage,
            leading,
        })
    }

    fn record(&self) -> Option<Record> {
        let Some(language) = self.role.language() else {
            let root = self.build.cache.path("HIP_ROOT_DIR")?;
            return Some(Record {
                include_dirs: vec![root.join("include")],
                shows_hip: true,
                ..Record::default()
            });
        };
        let name = |fact: &str| format!("CMAKE_{language}_{fact}");
        let dirs = |fact: &str| self.facts.paths(&name(fact));
        let id = self.facts.text(&name("COMPILER_ID")).unwrap_or_default();
        let by_id = CONVENTIONS.into_iter().find(|it| id == it.cmake_id);
        let (machine, log) = (self.build.machine, self.build.log());
        let source = format!("CMake{language}CompilerABI.");
        let in_log = |it: &'static Conventions| {
            Some((it, (it.include_dirs_in_log)(machine, &log, &source)?))
        };
        let (platform, mut include_dirs) = match by_id.filter(|it| !it.has_rocm_compiler) {
            Some(platform) => {
                let root = self.facts.path(&name("COMPILER_ROCM_ROOT"));
                (
                    Some(platform),
                    Vec::from_iter(root.map(|it| it.join("include"))),
                )
            }
            None => CONVENTIONS
                .into_iter()
                .find_map(in_log)
                .map_or((by_id, Vec::new()), |(it, dirs)| (Some(it), dirs)),
        };
        let names_headers = !include_dirs.is_empty();
        include_dirs.extend(dirs("CUDA_TOOLKIT_INCLUDE_DIRECTORIES"));
        include_dirs.extend(dirs("IMPLICIT_INCLUDE_DIRECTORIES"));
        if include_dirs.is_empty() {
            return None;
        }
        // Clang searches `cuda_wrappers` only when it compiles CUDA or HIP.
        let has_wrappers = include_dirs.iter().any(|it| it.name() == "cuda_wrappers");
        Some(Record {
            platform,
            compiler_version: self
                .facts
                .text(&name("COMPILER_VERSION"))
                .map(BString::from),
            names_host_compiler: platform.is_some_and(|it| id != it.cmake_id),
            shows_hip: has_wrappers || names_headers,
            include_dirs,
            linker_flags: self.build.cache.words("CMAKE_EXE_LINKER_FLAGS"),
            link_dirs: dirs("IMPLICIT_LINK_DIRECTORIES"),
        })
    }

    /// The flags with which CMake tested the compiler.
    fn trial_flags(&self) -> Vec<BString> {
        let variable = match self.role.language() {
            Some(language) => format!("CMAKE_{language}_FLAGS"),
            None => "HIP_HIPCC_FLAGS".to_owned(),
        };
        [self.leading.clone(), self.build.cache.words(&variable)].concat()
    }

    fn build_flags(&self) -> Option<Vec<BString>> {
        let flags = self.usage?.flags.clone()?;
        Some([self.leading.clone(), flags].concat())
    }

    fn present(
        &self,
        real: &RealMachine,
        own: OwnCompiler,
        mut flags: Vec<BString>,
    ) -> Option<Present> {
        let may_have_launcher = self.build.toolchain_file().is_some();
        if self.build.rules.is_none() && may_have_launcher {
            return None;
        }
        let variables = self.usage.map_or(&[][..], |usage| &usage.variables);
        let there = real.seen_from(self.build.path.clone(), Some(own.program));
        let machine = there.with_variables(variables);

        // A response file may be one that the build has yet to write.
        flags.retain(|flag| match flag.strip_prefix(b"@") {
            Some(file) => machine.kind(&Path::new(machine.os(), file)).is_some(),
            None => true,
        });
        flags.extend(["-c", "-x", "hip", "source"].map(BString::from));
        Some(Present {
            invoked_as: own.invoked_as,
            flags,
            machine,
            is_pinned: !variables.is_empty(),
        })
    }
}

/// Runs the program with `--help`. Nothing else shows whether it wraps hipshim, or has overwritten
/// our `hipcc`, as the `hipcc` of ROCm's wheels does.
fn identify(
    machine: &dyn Machine,
    probe: &dyn Probe,
    path: &Path,
    leading: &[BString],
    own: Option<&OwnCompiler>,
) -> Identity {
    if !path.is_absolute() || !machine.is_program(path) {
        return Identity::Missing;
    }
    if own.is_some_and(|own| own.invoked_as != InvokedAs::Hipcc) {
        return Identity::Hipshim;
    }
    let arguments = [leading, &["--help".into()]].concat();
    let answer = probe.ask(path, &arguments);
    let has_mark = answer
        .as_ref()
        .is_some_and(|it| it.stdout.contains_str(HELP_MARK));
    // With an invalid variable, our `hipcc` fails before it prints its help.
    let has_failed = answer.is_none_or(|it| !it.success);
    match own {
        Some(_) if has_mark || has_failed => Identity::Hipshim,
        None if has_mark => Identity::Wrapper,
        _ => Identity::Other,
    }
}

fn names_install(flags: &[BString]) -> bool {
    let names = ["--rocm-path", "--hip-path", "--cuda-path"];
    let is_path_flag = |flag: &BString| names.iter().any(|it| flag.starts_with_str(it));
    flags.iter().any(is_path_flag)
}
