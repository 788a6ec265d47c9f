//! What `hipcc` prints by itself, in the formats that build systems parse.

use bstr::{BString, ByteVec};

use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::amd::options;
use crate::backend::amd::rules;
use crate::backend::persona::Persona;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::{text, vars};
use crate::clang::opt;
use crate::cmdline::query::Query;
use crate::plan::Plan;

pub fn options(persona: Persona) -> String {
    let own = if persona == Persona::Hipcc {
        include_str!("help_hipcc.txt")
    } else {
        ""
    };
    format!("{own}{}", include_str!("help_shared.txt"))
}

pub fn help(persona: Persona) -> String {
    let options = options(persona);
    let (name, version) = (persona.name(), env!("CARGO_PKG_VERSION"));
    format!(
        "{name} (hipshim {version}): finds ROCm and runs clang with it.\n\n{options}\nClang's own options follow.\n\n"
    )
}

pub fn search_folders(machine: &dyn Machine, install: &Install) -> Vec<u8> {
    let lines = install
        .candidates(machine)
        .into_iter()
        .map(|root| root.path.after("ROCm installation search path: "));
    text::join_lines(lines)
}

pub fn long_version(install: &Install) -> Result<String> {
    install.hip()?;
    Ok(install
        .version()
        .map_or_else(|| "unknown".to_owned(), |version| version.long()))
}

/// The answer to `--short-version`, `--cxxflags` and `--ldflags`, if any of them is asked.
pub fn answer_without_clang(
    machine: &dyn Machine,
    call: &Invocation,
    install: &Install,
) -> Result<Option<Vec<u8>>> {
    if !call
        .args
        .has_any(&[options::short_version, options::cxxflags, options::ldflags])
    {
        return Ok(None);
    }
    let level = if call.summary.optimization != crate::clang::summary::Optimization::Unspecified {
        ""
    } else {
        " -O3"
    };
    let targets = || -> String {
        let selection = Some(Selection::choose(
            machine.settings(),
            call,
            &crate::clang::capabilities::Capabilities::of(None),
            &crate::backend::amd::gpu::discovery::gpus(
                machine,
                &crate::base::machine::Asker(machine),
                install,
            ),
        ))
        .filter(|selection| !selection.is_clang_default());
        selection
            .iter()
            .flat_map(|selection| &selection.targets)
            .map(|target| format!(" {}", target.flag()))
            .collect()
    };
    let mut answer = Vec::new();
    if call.args.has_any(&[options::short_version, opt::version]) {
        answer.push_str(format!("{}\n", long_version(install)?));
    }
    if call.args.has(options::cxxflags) {
        let compatibility = install.clang.iter().flat_map(|clang| {
            rules::legacy::hcc_compatibility_flags(machine.settings(), &clang.capabilities)
        });
        answer.extend(compatibility.flat_map(|flag| format!(" {flag}").into_bytes()));
        answer.push_str(call.compiles_hip().then(targets).unwrap_or_default() + level);
    }
    if call.args.has(options::ldflags) {
        // Apart, the two answers are AMD's to the byte. Together, AMD's run into each other.
        answer.push_str(if call.args.has(options::cxxflags) {
            " "
        } else {
            ""
        });
        answer.push_str(format!("--driver-mode=g++{level}"));
        if install.request.library.is_some() || install.request.hip.is_some() {
            answer.push_str(install.runtime(machine)?.folder.path.after(" -L"));
        }
        answer.push_str(format!(
            " --hip-link{}",
            call.summary
                .is_relocatable
                .then(targets)
                .unwrap_or_default()
        ));
    }
    Ok(Some(answer))
}

/// What `HIPCC_VERBOSE` asks for.
pub fn trace(
    machine: &dyn Machine,
    call: &Invocation,
    install: &Install,
    plan: &Plan,
    typed: &[BString],
) -> Result<Vec<u8>> {
    let setting = match call.args.value(options::hipcc_verbose_EQ) {
        Some(value) => Some(("--hipcc-verbose", value.to_owned())),
        None => machine
            .variable(vars::HIPCC_VERBOSE)
            .map(|value| (vars::HIPCC_VERBOSE, value)),
    };
    let Some((name, value)) = setting else {
        return Ok(Vec::new());
    };
    let bits: u32 = text::parse(value.trim_ascii()).ok_or_else(|| {
        Diagnostic::new(format!(
            "{name} is '{value}'; it must be a sum of 1 (command), 2 (paths) and 4 (arguments)"
        ))
    })?;
    let mut lines: Vec<BString> = Vec::new();
    if bits & 2 != 0 {
        lines.extend(
            settings(machine, install)
                .map(|(name, value)| bstr::concat([name.as_bytes(), b"=", &value]).into()),
        );
    }
    if bits & 4 != 0 {
        lines.push(
            bstr::concat([b"hipcc-args: ".as_slice(), &machine.os().shell_line(typed)]).into(),
        );
    }
    if bits & 1 != 0 {
        lines.push(
            bstr::concat([
                b"hipcc-cmd: ".as_slice(),
                &machine.os().shell_line(&plan.command()),
            ])
            .into(),
        );
    }
    Ok(text::join_lines(lines))
}

fn settings(machine: &dyn Machine, install: &Install) -> [(&'static str, BString); 10] {
    let text = |path: Result<Path>| path.map(|path| path.to_word()).unwrap_or_default();
    let root = text(install.root().map(|root| root.path.clone()));
    [
        (
            vars::HIP_PATH,
            text(install.hip().map(|hip| hip.root.path.clone())),
        ),
        (vars::HIP_PLATFORM, "amd".into()),
        ("HIP_COMPILER", "clang".into()),
        ("HIP_RUNTIME", "rocclr".into()),
        (vars::ROCM_PATH, root.clone()),
        (
            vars::HIP_ROCCLR_HOME,
            machine.variable(vars::HIP_ROCCLR_HOME).unwrap_or(root),
        ),
        (
            vars::HIP_CLANG_PATH,
            text(install.clang().map(|clang| clang.tool_folder(machine))),
        ),
        (
            "HIP_INCLUDE_PATH",
            text(install.hip().map(|hip| hip.include_folder())),
        ),
        (
            vars::HIP_LIB_PATH,
            text(install.runtime(machine).map(|runtime| runtime.folder.path)),
        ),
        (
            vars::DEVICE_LIB_PATH,
            text(install.bitcode().map(|bitcode| bitcode.folder.path.clone())),
        ),
    ]
}
