//! The host's C++ standard library, which HIP's headers include.

use bstr::BString;

use crate::args::query::Query;
use crate::error::Diagnostic;
use crate::host::Host;
use crate::install::{Install, pattern};
use crate::invocation::Invocation;
use crate::path::Path;
use crate::{text, vars};

#[derive(Default)]
pub struct HostLibrary {
    pub description: Option<String>,
    pub problem: Option<Diagnostic>,
}

impl HostLibrary {
    pub fn find(host: &dyn Host, install: &Install, call: Option<&Invocation>) -> Self {
        let described = |description: String| Self {
            description: Some(description),
            problem: None,
        };
        if host.platform().is_windows() {
            return msvc_toolset(host)
                .map(|toolset| described(format!("MSVC {toolset}")))
                .unwrap_or_default();
        }
        if let Some(flag) = call.and_then(|call| {
            call.args
                .last_of(&["--gcc-install-dir=", "--gcc-toolchain="])
        }) {
            return described(format!("{}, from {}", flag.text(), flag.source()));
        }
        // Clang takes the newest GCC that has start files, whether or not it has C++ headers.
        let usr = install.request.system(host, "usr");
        let installs = gcc_installs(host, &usr);
        let has_headers = |gcc: &&Path| {
            [
                usr.join("include/c++").join(gcc.name()),
                gcc.join(format!("include/g++-v{}", gcc.name())),
                gcc.join("include/c++"),
            ]
            .iter()
            .any(|folder| host.is_file(&folder.join("cmath")))
        };
        let Some(newest) = installs.first() else {
            return Self::default();
        };
        let problem = (!has_headers(&newest))
            .then(|| no_headers(host, install, newest, installs.iter().find(has_headers)));
        Self {
            description: Some(format!("libstdc++ of GCC {} ({newest})", newest.name())),
            problem,
        }
    }
}

/// The newest first.
fn gcc_installs(host: &dyn Host, usr: &Path) -> Vec<Path> {
    let is_native = |triple: &BString| {
        triple.starts_with(std::env::consts::ARCH.as_bytes())
            && triple.windows(5).any(|it| it == b"linux")
    };
    let mut installs = Vec::new();
    for base in ["lib/gcc", "lib64/gcc"].map(|base| usr.join(base)) {
        let triples = host.list(&base).into_iter().filter(is_native);
        installs
            .extend(triples.flat_map(|triple| pattern::versioned(host, &base.join(triple), "")));
    }
    installs.retain(|gcc| host.is_file(&gcc.join("crtbegin.o")));
    installs.sort_by_key(|gcc| std::cmp::Reverse(text::numbers(&gcc.name())));
    installs
}

fn no_headers(
    host: &dyn Host,
    install: &Install,
    gcc: &Path,
    working: Option<&Path>,
) -> Diagnostic {
    let major = text::leading_number(&gcc.name()).unwrap_or_default();
    let has_flag = !install
        .clang
        .as_ref()
        .is_ok_and(|clang| clang.is_older_than(16));
    let alternative = working.map(|working| {
        let command = host.platform().set_command(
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
pub fn msvc_toolset(host: &dyn Host) -> Option<BString> {
    let newest = || {
        let studios = pattern::expand(
            host,
            &host.path_variable(vars::PROGRAMFILES)?.path,
            "Microsoft Visual Studio/*",
        );
        let editions = studios.iter().flat_map(|studio| {
            host.list(studio)
                .into_iter()
                .map(|edition| studio.join(edition))
        });
        let toolsets =
            editions.flat_map(|edition| pattern::expand(host, &edition, "VC/Tools/MSVC/*"));
        toolsets
            .map(|toolset| toolset.name())
            .max_by_key(|name| text::numbers(name))
    };
    host.platform()
        .is_windows()
        .then(|| host.variable(vars::VCTOOLSVERSION).or_else(newest))?
}
