//! The host's C++ standard library, which HIP's headers include.

use bstr::BString;

use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::Diagnostic;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::pattern;
use crate::base::{text, vars};
use crate::clang::opt;
use crate::cmdline::query::Query;

#[derive(Default)]
pub struct HostLibrary {
    pub description: Option<String>,
    pub problem: Option<Diagnostic>,
}

impl HostLibrary {
    pub fn find(machine: &dyn Machine, install: &Install, call: Option<&Invocation>) -> Self {
        let described = |description: String| Self {
            description: Some(description),
            problem: None,
        };
        if machine.os().is_windows() {
            return msvc_toolset(machine)
                .map(|toolset| described(format!("MSVC {toolset}")))
                .unwrap_or_default();
        }
        if let Some(flag) = call.and_then(|call| {
            call.args
                .last_of(&[opt::gcc_install_dir_EQ, opt::gcc_toolchain_EQ])
        }) {
            return described(format!("{}, from {}", flag.text(), flag.source()));
        }
        // Clang takes the newest GCC that has start files, whether or not it has C++ headers.
        let usr = install.request.system_root(machine).join("usr");
        let installs = gcc_installs(machine, &usr);
        let has_headers = |gcc: &&Path| {
            [
                usr.join("include/c++").join(gcc.name()),
                gcc.join(format!("include/g++-v{}", gcc.name())),
                gcc.join("include/c++"),
            ]
            .iter()
            .any(|folder| machine.is_file(&folder.join("cmath")))
        };
        let Some(newest) = installs.first() else {
            return Self::default();
        };
        let problem = (!has_headers(&newest))
            .then(|| no_headers(machine, install, newest, installs.iter().find(has_headers)));
        Self {
            description: Some(format!("libstdc++ of GCC {} ({newest})", newest.name())),
            problem,
        }
    }
}

/// The newest first.
fn gcc_installs(machine: &dyn Machine, usr: &Path) -> Vec<Path> {
    let is_native = |triple: &BString| {
        triple.starts_with(std::env::consts::ARCH.as_bytes())
            && triple.windows(5).any(|it| it == b"linux")
    };
    let mut installs = Vec::new();
    for base in ["lib/gcc", "lib64/gcc"].map(|base| usr.join(base)) {
        let triples = machine.list(&base).into_iter().filter(is_native);
        installs
            .extend(triples.flat_map(|triple| pattern::versioned(machine, &base.join(triple), "")));
    }
    installs.retain(|gcc| machine.is_file(&gcc.join("crtbegin.o")));
    installs.sort_by_key(|gcc| std::cmp::Reverse(text::numbers(&gcc.name())));
    installs
}

fn no_headers(
    machine: &dyn Machine,
    install: &Install,
    gcc: &Path,
    working: Option<&Path>,
) -> Diagnostic {
    let major = text::leading_number(&gcc.name()).unwrap_or_default();
    let has_flag = !install
        .clang
        .as_ref()
        .is_ok_and(|clang| !clang.capabilities.has_gcc_install_dir);
    let alternative = working.map(|working| {
        let command = machine.os().set_command(
            vars::HIPCC_COMPILE_FLAGS_APPEND,
            &working.after("--gcc-install-dir="),
        );
        format!(
            "GCC {} has them; {}to use it instead: {command}",
            working.name(),
            if has_flag {
                ""
            } else {
                "with clang 16 or newer, "
            }
        )
    });
    Diagnostic::new(format!(
        "clang uses GCC {major}, which has no C++ headers: \"'cmath' file not found\""
    ))
    .note(format!("it is the newest GCC: {gcc}"))
    .notes(alternative)
    .fix(format!(
        "apt install libstdc++-{major}-dev   # Fedora: dnf install gcc-c++"
    ))
}

/// The toolset that clang would use: the developer prompt's, else the newest that is installed.
pub fn msvc_toolset(machine: &dyn Machine) -> Option<BString> {
    let newest = || {
        let studios = pattern::expand(
            machine,
            &machine.path_variable(vars::PROGRAMFILES)?.path,
            "Microsoft Visual Studio/*",
        );
        let editions = studios.iter().flat_map(|studio| {
            machine
                .list(studio)
                .into_iter()
                .map(|edition| studio.join(edition))
        });
        let toolsets =
            editions.flat_map(|edition| pattern::expand(machine, &edition, "VC/Tools/MSVC/*"));
        toolsets
            .map(|toolset| toolset.name())
            .max_by_key(|name| text::numbers(name))
    };
    machine
        .os()
        .is_windows()
        .then(|| machine.variable(vars::VCTOOLSVERSION).or_else(newest))?
}
