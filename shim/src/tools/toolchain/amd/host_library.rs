//! The host's C++ standard library, which HIP's headers include.

use bstr::ByteSlice;

use super::windows::msvc_toolset;
use crate::backend::amd::host_library::{gcc_installs, gcc_prefixes};
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::base::{Diagnostic, Path, text};
use crate::clang::opt;
use crate::cmdline::Query;
use crate::machine::{Machine, Probe, vars};

/// The library that clang will use, if that can be told.
#[derive(Default)]
pub(super) struct HostLibrary {
    pub description: Option<String>,
    pub problem: Option<Diagnostic>,
    /// The prefix and the install directory of the newest GCC that has C++ headers.
    gcc: Option<(Path, Path)>,
}

impl HostLibrary {
    pub(super) fn find(machine: &dyn Machine, install: &Install, call: &Invocation) -> Self {
        if machine.os().is_windows() {
            return Self::described(msvc_toolset(machine).map(|toolset| format!("MSVC {toolset}")));
        }
        let choosing_flags = [opt::gcc_install_dir_EQ, opt::gcc_toolchain_EQ];
        if let Some(flag) = call.seen().last_of(&choosing_flags) {
            return Self::described(Some(format!("{}, from {}", flag.text(), flag.source())));
        }

        // Clang takes the newest GCC in the first prefix that has any, even if that GCC lacks C++ headers.
        let root = install.request.system_root(machine);
        let prefixes = gcc_prefixes(machine, call, install.clang().ok(), root);
        let mut searched = prefixes.iter().map(|it| (it, gcc_installs(machine, it)));
        let Some((prefix, installs)) = searched.find(|(_, found)| !found.is_empty()) else {
            return Self::default();
        };
        let newest = &installs[0];
        let description = format!("libstdc++ of GCC {} ({newest})", newest.name());
        let mut library = Self::described(Some(description));
        let working = installs
            .iter()
            .find(|gcc| has_headers(machine, prefix, gcc));
        if working != Some(newest) {
            library.problem = Some(no_headers(machine, install, newest, working));
        }
        library.gcc = working.map(|it| (prefix.clone(), it.clone()));
        library
    }

    /// The directory's name is often the major version alone, so GCC is asked.
    pub(super) fn gcc_version(&self, probe: &dyn Probe) -> Option<String> {
        let (prefix, install) = self.gcc.as_ref()?;
        let stated = text::numbers(&install.name());
        let ask = |name: String| {
            let answer = probe.ask(&prefix.join("bin").join(name), &["-dumpfullversion".into()])?;
            let version = answer.stdout.trim_ascii();
            let numbers = text::dotted_numbers::<u64>(version)?;
            numbers
                .starts_with(&stated)
                .then(|| version.as_bstr().to_string())
        };
        ask(format!("gcc-{}", stated.first()?)).or_else(|| ask("gcc".to_owned()))
    }

    fn described(description: Option<String>) -> Self {
        Self {
            description,
            ..Self::default()
        }
    }
}

fn has_headers(machine: &dyn Machine, prefix: &Path, gcc: &Path) -> bool {
    let dirs = [
        prefix.join("include/c++").join(gcc.name()),
        gcc.join(format!("include/g++-v{}", gcc.name())),
        gcc.join("include/c++"),
    ];
    dirs.iter().any(|it| machine.is_file(&it.join("cmath")))
}

fn no_headers(
    machine: &dyn Machine,
    install: &Install,
    gcc: &Path,
    working: Option<&Path>,
) -> Diagnostic {
    let major = text::leading_number(&gcc.name()).unwrap_or_default();
    let message =
        format!("clang uses GCC {major}, which has no C++ headers: \"'cmath' file not found\"");
    let fix = format!("apt install libstdc++-{major}-dev   # Fedora: dnf install gcc-c++");
    Diagnostic::new(message)
        .note(format!("it is the newest GCC: {gcc}"))
        .notes(working.map(|working| way_to_use(machine, install, working)))
        .fix(fix)
}

fn way_to_use(machine: &dyn Machine, install: &Install, gcc: &Path) -> String {
    let condition = match &install.clang {
        Ok(clang) if !clang.capabilities.has_gcc_install_dir => "with clang 16 or newer, ",
        _ => "",
    };
    let flag = gcc.after("--gcc-install-dir=");
    let command = machine
        .os()
        .set_command(vars::HIPCC_COMPILE_FLAGS_APPEND, &flag);
    let version = gcc.name();
    format!("GCC {version} has them; {condition}to use it instead: {command}")
}
