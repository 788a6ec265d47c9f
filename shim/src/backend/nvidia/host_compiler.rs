//! The compiler that nvcc runs for the host, and whether nvcc will accept it.
//!
//! The compiler's version is guessed from file names. The compiler is run only when that guess is
//! over nvcc's limit, and the version that it reports then decides.

use std::fmt;

use bstr::ByteSlice;

use super::invocation::Invocation;
use super::layout::DEBIAN_TOOLS;
use super::options::{self, value_of};
use super::toolkit::Toolkit;
use crate::base::{Diagnostic, Os, Path, Result, text};
use crate::cmdline::Query;
use crate::machine::{Guess, Machine, Origin, Probe, Sourced, pattern, vars};

/// Where nvcc's limits are stated, as conditions of the preprocessor.
const LIMITS_HEADER: &str = "crt/host_config.h";
const READ_LIMIT: usize = 32 << 10;

/// How many releases below the limit are looked for, to name one in a fix.
const OLDER_RELEASES: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    Gcc,
    Clang,
    Msvc,
}

/// The host's compiler, as far as it can be known without running it.
pub(crate) struct HostCompiler {
    pub program: Sourced,
    family: Family,
    /// The major version, or `_MSC_VER`.
    pub version: Option<u32>,
}

impl HostCompiler {
    pub(crate) fn find(machine: &dyn Machine, call: &Invocation, cuda: &Toolkit) -> Result<Self> {
        let program = match named(machine, call) {
            Some(named) => locate(machine, cuda, &named)?,
            None => by_default(machine, cuda)?,
        };
        let resolved = machine.resolved_or_same(&program.path);
        let family = Family::of(machine.os(), &program.path, &resolved);
        let version = match family {
            Family::Msvc => msvc_version(&resolved),
            _ => version_in_name(&resolved).or_else(|| version_beside(machine, family, &resolved)),
        };
        Ok(Self {
            program,
            family,
            version,
        })
    }

    /// The first number of the version that the compiler gives for itself.
    pub(crate) fn major(&self) -> Option<u32> {
        self.version.filter(|_| self.family != Family::Msvc)
    }

    /// Whether the compiler defaults to a standard before C++17.
    pub(super) fn predates_cxx17(&self) -> bool {
        match self.family {
            Family::Gcc => self.version.is_some_and(|it| it < 11),
            Family::Clang => self.version.is_some_and(|it| it < 16),
            Family::Msvc => true,
        }
    }

    /// Fails when nvcc is sure to refuse it.
    pub(super) fn check(
        &self,
        machine: &dyn Machine,
        probe: &dyn Probe,
        cuda: &Toolkit,
    ) -> Result<()> {
        let Some(guess) = self.version else {
            return Ok(());
        };
        let Some(limit) = self.family.limit(machine, cuda).filter(|it| guess > *it) else {
            return Ok(());
        };
        let Some(version) = self.ask_version(probe).filter(|it| *it > limit) else {
            return Ok(());
        };
        let (family, title) = (self.family, cuda.title());
        let message = format!(
            "{title} accepts {family} up to {limit}, and the host compiler is {family} {version}"
        );
        Err(Diagnostic::new(message)
            .note(format!("the host compiler is {}", self.program))
            .note(format!("CUDA is {}", cuda.root))
            .note("with -allow-unsupported-compiler, it is tried all the same")
            .fix(self.family.advice(machine, limit)))
    }

    fn ask_version(&self, probe: &dyn Probe) -> Option<u32> {
        if self.family == Family::Msvc {
            return self.version;
        }
        let answer = probe.ask(&self.program.path, &["-dumpversion".into()])?;
        text::leading_number(&answer.stdout)
    }
}

fn named(machine: &dyn Machine, call: &Invocation) -> Option<Sourced> {
    let Some(arg) = call.args.last_of(&[options::ccbin]) else {
        return machine.settings().nvcc_ccbin.clone();
    };
    Some(Sourced {
        path: machine.path(value_of(arg)),
        origin: Origin::Flag(options::ccbin.spelling(), arg.source().clone()),
    })
}

/// `named` is a directory, a program, or a name on `PATH`.
fn locate(machine: &dyn Machine, cuda: &Toolkit, named: &Sourced) -> Result<Sourced> {
    let text = named.path.text();
    let found = if machine.is_dir(&named.path) {
        Some(
            named
                .path
                .join(machine.os().program(default_name(machine.os()))),
        )
    } else if text.iter().any(|&byte| machine.os().is_separator(byte)) {
        Some(named.path.clone())
    } else {
        on_nvccs_path(machine, cuda, text)
    };
    let error = || Diagnostic::new(format!("cannot find the host compiler {named}"));
    let program = found
        .filter(|it| machine.is_program(it))
        .ok_or_else(error)?;
    Ok(named.with_path(program))
}

fn by_default(machine: &dyn Machine, cuda: &Toolkit) -> Result<Sourced> {
    let name = default_name(machine.os());
    let Some(program) = on_nvccs_path(machine, cuda, name.as_bytes()) else {
        let fix = match machine.os() {
            Os::Linux => "install it (Debian: apt install g++), or name another with -ccbin",
            Os::Windows => "run in Visual Studio's developer prompt, or name it with -ccbin",
        };
        return Err(Diagnostic::new(format!("nvcc needs {name}, which is not on PATH")).fix(fix));
    };
    Ok(Sourced::guess(program, Guess::NvccHostCompiler))
}

fn default_name(os: Os) -> &'static str {
    if os.is_windows() { "cl" } else { "gcc" }
}

/// nvcc's profile puts its own directories first.
fn on_nvccs_path(machine: &dyn Machine, cuda: &Toolkit, name: &[u8]) -> Option<Path> {
    let root = &cuda.root.path;
    let own = [root.join(DEBIAN_TOOLS).join("bin"), root.join("bin")];
    let mut programs = own.iter().map(|dir| dir.join(name));
    let found = programs.find(|program| machine.is_program(program));
    found.or_else(|| machine.find_program(name))
}

/// As in `x86_64-linux-gnu-gcc-12`.
fn version_in_name(program: &Path) -> Option<u32> {
    text::leading_number(program.name().rsplit_once_str("-")?.1)
}

/// The newest release that has its own directory in the compiler's prefix.
fn version_beside(machine: &dyn Machine, family: Family, program: &Path) -> Option<u32> {
    let prefix = program.parent().parent();
    let mut parents = vec![prefix.join("lib/clang")];
    if family == Family::Gcc {
        let triples = |dir: Path| {
            let names = machine.list(&dir).into_iter();
            names.map(move |name| dir.join(name))
        };
        let dirs = ["lib/gcc", "lib64/gcc"].map(|it| prefix.join(it));
        parents = dirs.into_iter().flat_map(triples).collect();
    }
    let releases = parents
        .iter()
        .flat_map(|it| pattern::versioned(machine, it, ""));
    releases
        .filter_map(|it| text::leading_number(&it.name()))
        .max()
}

/// `cl.exe` lies in `MSVC\14.44.35207\bin\Hostx64\x64`, and its `_MSC_VER` is then 1944.
fn msvc_version(program: &Path) -> Option<u32> {
    let toolset = program.parent().parent().parent().parent().name();
    match text::dotted_numbers::<u32>(&toolset)?.as_slice() {
        [14, minor, _] => 1900_u32.checked_add(*minor),
        _ => None,
    }
}

impl Family {
    fn of(os: Os, program: &Path, resolved: &Path) -> Self {
        if os.is_windows() {
            Self::Msvc
        } else if [program, resolved]
            .iter()
            .any(|it| it.name().contains_str("clang"))
        {
            Self::Clang
        } else {
            Self::Gcc
        }
    }

    /// The newest version that the toolkit's header lets pass.
    fn limit(self, machine: &dyn Machine, cuda: &Toolkit) -> Option<u32> {
        let file = cuda.include_dir.as_ref()?.join(LIMITS_HEADER);
        let header = machine.read_start(&file, READ_LIMIT)?;
        let number_after = |start: &str| text::leading_number(header.rsplit_once_str(start)?.1);
        match self {
            Self::Gcc => number_after("#if __GNUC__ > "),
            Self::Clang => number_after("#if (__clang_major__ >= ")?.checked_sub(1),
            Self::Msvc => number_after("|| _MSC_VER >= ")?.checked_sub(1),
        }
    }

    fn advice(self, machine: &dyn Machine, limit: u32) -> String {
        let stem = match self {
            Self::Gcc => "g++",
            Self::Clang => "clang++",
            Self::Msvc => return "use an older MSVC toolset, or a newer CUDA".to_owned(),
        };
        let versions = (limit.saturating_sub(OLDER_RELEASES)..=limit).rev();
        let mut names = versions.map(|version| format!("{stem}-{version}"));
        match names.find(|name| machine.find_program(name.as_bytes()).is_some()) {
            Some(name) => {
                let flag = format!("-ccbin={name}");
                let command = machine
                    .os()
                    .set_command(vars::NVCC_APPEND_FLAGS, flag.as_bytes());
                format!("pass {flag}, or for every command: {command}")
            }
            None => format!(
                "install {stem}-{limit} and pass -ccbin={stem}-{limit}, or use a newer CUDA"
            ),
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Gcc => "gcc",
            Self::Clang => "clang",
            Self::Msvc => "MSVC",
        })
    }
}
