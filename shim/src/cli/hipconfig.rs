//! `hipconfig`: AMD's flags and formats, answered from our detection.

use bstr::{BString, ByteSlice, ByteVec};

use super::{print, print_error};
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::persona::Persona;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::vars;

type Answerer = fn(&dyn Machine, &Install) -> Result<BString>;

/// Short name, long name, help, and the answer. Values have no trailing newline.
const OPTIONS: &[(&str, &str, &str, Answerer)] = &[
    ("p", "path", "HIP's root", |_, install| {
        Ok(install.hip()?.root.path.to_word())
    }),
    ("R", "rocmpath", "ROCm's root", rocm_path),
    ("l", "hipclangpath", "the folder of clang", clang_path),
    (
        "P",
        "platform",
        "the platform: amd",
        |_, _| Ok("amd".into()),
    ),
    ("c", "compiler", "the compiler: clang", |_, _| {
        Ok("clang".into())
    }),
    ("r", "runtime", "the runtime: rocclr", |_, _| {
        Ok("rocclr".into())
    }),
    ("v", "version", "HIP's version", version),
    (
        "C",
        "cpp_config",
        "the flags that a host compiler needs for HIP's headers",
        cpp_config,
    ),
    ("n", "newline", "a newline", |_, _| Ok("\n".into())),
    ("f", "full", "a full report (the default)", report),
    (
        "",
        "check",
        "the report, then checks of PATH and LD_LIBRARY_PATH",
        check,
    ),
    ("h", "help", "this text", |_, _| Ok(usage().into())),
];

pub fn run(machine: &dyn Machine, arguments: &[BString]) -> Result<i32> {
    let install = Install::from_environment(machine)?;
    if arguments.is_empty() {
        print(report(machine, &install)?)?;
    }
    for argument in arguments {
        let name = argument
            .strip_prefix(b"--")
            .or_else(|| argument.strip_prefix(b"-"))
            .filter(|name| !name.is_empty());
        let option = OPTIONS.iter().find(|(short, long, ..)| {
            name == Some(short.as_bytes()) || name == Some(long.as_bytes())
        });
        let answer: Answerer = option.map_or(report, |option| option.3);
        print(answer(machine, &install)?)?;
    }
    Ok(0)
}

pub fn usage() -> String {
    let line = |(short, long, help, _): &(&str, &str, &str, Answerer)| {
        let short = if short.is_empty() {
            String::new()
        } else {
            format!("-{short},")
        };
        format!("  {short:3} --{long:13} print {help}\n")
    };
    format!(
        "usage: hipconfig [OPTIONS]\n{}",
        OPTIONS.iter().map(line).collect::<String>()
    )
}

fn rocm_path(machine: &dyn Machine, install: &Install) -> Result<BString> {
    let root = install.root()?;
    crate::base::advice::require_folder(machine, "ROCm", root)?;
    Ok(root.path.to_word())
}

fn clang_path(machine: &dyn Machine, install: &Install) -> Result<BString> {
    Ok(install.clang()?.tool_folder(machine).to_word())
}

fn version(_: &dyn Machine, install: &Install) -> Result<BString> {
    let hip = install.hip()?;
    if install.version().is_none() {
        print_error(
            Diagnostic::new(format!("{} has no HIP version file", hip.root))
                .render("hipconfig", "warning"),
        );
    }
    Ok(install
        .version()
        .map(|version| version.long())
        .unwrap_or_default()
        .into())
}

fn hsa_path(machine: &dyn Machine, install: &Install) -> Result<Path> {
    machine
        .path_variable(vars::HSA_PATH)
        .map_or_else(|| Ok(install.root()?.path.join("hsa")), |hsa| Ok(hsa.path))
}

fn cpp_config(machine: &dyn Machine, install: &Install) -> Result<BString> {
    let mut flags = install
        .hip()?
        .include_folder()
        .after(" -D__HIP_PLATFORM_HCC__= -D__HIP_PLATFORM_AMD__= -I");
    if !machine.os().is_windows() {
        flags.push_str(hsa_path(machine, install)?.join("include").after(" -I"));
    }
    Ok(flags)
}

/// A part that is missing shows as its error, since this is what people paste into bug reports.
fn report(machine: &dyn Machine, install: &Install) -> Result<BString> {
    let value = |short: &str| {
        let answer = OPTIONS
            .iter()
            .find(|option| option.0 == short)
            .map(|option| option.3(machine, install));
        answer
            .map(|answer| answer.unwrap_or_else(|error| format!("({})", error.message).into()))
            .unwrap_or_default()
    };
    let row = |name: &str, short: &str| format!("{name:19}:{}\n", value(short));
    let mut text = format!("HIP version: {}\n\n==hipconfig\n", value("v"));
    let rows = [
        ("HIP_PATH", "p"),
        ("ROCM_PATH", "R"),
        ("HIP_COMPILER", "c"),
        ("HIP_PLATFORM", "P"),
        ("HIP_RUNTIME", "r"),
        ("CPP_CONFIG", "C"),
    ];
    text.extend(rows.map(|(name, short)| row(name, short)));
    text += &format!("\n==hip-clang\n{}", row("HIP_CLANG_PATH", "l"));
    let banner = install
        .clang
        .as_ref()
        .ok()
        .and_then(|clang| machine.ask(&clang.program.path, &["--version".into()]));
    text.extend(banner.map(|banner| banner.stdout.to_string()));
    for (label, flag) in [("cxxflags", "--cxxflags"), ("ldflags", "--ldflags")] {
        let call = Invocation::read(machine, Persona::Hipcc, &[flag.into()])?;
        let flags = super::compiler_queries::answer_without_clang(machine, &call, install)
            .ok()
            .flatten()
            .unwrap_or_default();
        text += &format!("hip-clang-{label} :\n{}\n", flags.as_bstr());
    }

    text += "\n== Environment Variables\n";
    let mut variables = machine.environment().all();
    variables.retain(|(name, _)| {
        [
            "HIP",
            "HSA",
            "HCC",
            "ROCM",
            "CUDA",
            "DEVICE_LIB_PATH",
            "LD_LIBRARY_PATH",
        ]
        .iter()
        .any(|start| name.starts_with_str(start))
            || name.eq_ignore_ascii_case(b"PATH")
    });
    variables.sort();
    text.extend(
        variables
            .iter()
            .map(|(name, value)| format!("{name}={value}\n")),
    );
    text += &format!(
        "\n== Host\n{} {}\n",
        std::env::consts::OS,
        std::env::consts::ARCH
    );
    Ok(text.into())
}

fn check(machine: &dyn Machine, install: &Install) -> Result<BString> {
    let verdict = |question: String, is_good: bool| -> Result<()> {
        print(format!(
            "{question}...\n{}",
            if is_good { "good\n" } else { "" }
        ))?;
        print_error(if is_good { "" } else { "FAIL\n" });
        Ok(())
    };
    print(format!(
        "{}\nCheck system installation:\n",
        report(machine, install)?
    ))?;
    verdict(
        "check hipconfig in PATH".to_owned(),
        machine.find_program(b"hipconfig").is_some(),
    )?;
    // AMD's asks after HSA_PATH, a folder that no current install has.
    let runtime = install.runtime(machine)?.folder.path;
    let variable = if machine.os().is_windows() {
        vars::PATH
    } else {
        vars::LD_LIBRARY_PATH
    };
    let folder = if machine.os().is_windows() {
        runtime.parent().join("bin")
    } else {
        runtime
    };
    let is_listed = machine
        .path_list(variable)
        .iter()
        .any(|entry| machine.same_file(entry, &folder));
    verdict(
        format!("check {variable} contains the runtime's folder ({folder})"),
        is_listed || install.is_system_wide(),
    )?;
    Ok(BString::default())
}
