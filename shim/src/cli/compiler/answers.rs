//! What AMD's hipcc prints by itself, in the formats that build systems parse.

use bstr::{BString, ByteVec};

use crate::backend::hipcc_options::{cxxflags, hipcc_verbose_EQ, ldflags, short_version};
use crate::backend::interface::{Backend, Platform};
use crate::backend::invoked_as::InvokedAs;
use crate::base::{Path, Result, text};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::Query;
use crate::hip::version::Version;
use crate::machine::settings::Verbosity;
use crate::machine::{Machine, Probe, Sourced, vars};
use crate::plan::Plan;
use crate::process::streams::{print, print_error};

/// Whether anything is left for the real compiler to do.
#[derive(PartialEq, Eq)]
pub(super) enum Answered {
    Fully,
    NotYet,
}

pub(super) fn help(platform: &Platform, invoked_as: InvokedAs) -> String {
    let title = format!(
        "{} (hipshim {})",
        invoked_as.name(),
        env!("CARGO_PKG_VERSION")
    );
    let options = (platform.options)(invoked_as);
    format!(
        "{title}: {}.\n\n{options}\n{}",
        platform.purpose, platform.after_options
    )
}

/// Clang's list, and a line for a named HIP root. Clang omits that, though HIP then comes from none of the list.
fn search_dirs(backend: &dyn Backend) -> Vec<u8> {
    let roots = backend.search_dirs();
    let line = |root: &Sourced| root.path.after("ROCm installation search path: ");
    let named_hip = backend.install().request.hip.iter();
    let hip_line = named_hip.map(|it| {
        it.path
            .after(&format!("HIP installation ({}): ", it.origin))
    });
    text::join_lines(roots.iter().map(line).chain(hip_line))
}

/// Answers the questions that need an install but no plan.
pub(super) fn answer(probe: &dyn Probe, backend: &dyn Backend) -> Result<Answered> {
    let args = backend.args();
    if args.has(opt::print_rocm_search_dirs) {
        print_error(search_dirs(backend));
        if backend.phase() == Phase::Query && !args.has_any(backend.platform().compiler_questions) {
            return Ok(Answered::Fully);
        }
    }
    if !args.has_any(&[short_version, cxxflags, ldflags]) {
        return Ok(Answered::NotYet);
    }
    let mut answer = BString::default();
    if args.has_any(&[short_version, opt::version]) {
        answer.push_str(long_version(backend)? + "\n");
    }
    if args.has(cxxflags) {
        answer.push_str(backend.compile_flags(probe)?);
    }
    if args.has(ldflags) {
        let flags = backend.link_flags(probe)?;
        // Each answer alone matches AMD's hipcc exactly. With both options, AMD's omits the space
        // between them.
        if args.has(cxxflags) && !flags.starts_with(b" ") {
            answer.push(b' ');
        }
        answer.push_str(flags);
    }
    print(answer)?;
    Ok(Answered::Fully)
}

/// Prints what goes before the real compiler's output: what `HIPCC_VERBOSE` asks for, and the version.
pub(super) fn announce(
    machine: &dyn Machine,
    backend: &dyn Backend,
    plan: &Plan,
    typed: &[BString],
) -> Result<()> {
    let verbosity = match backend.args().value(hipcc_verbose_EQ) {
        Some(value) => Verbosity::parse(hipcc_verbose_EQ.bare(), value)?,
        None => machine.settings().verbosity.clone()?,
    };
    let os = machine.os();
    let mut lines: Vec<BString> = Vec::new();
    if verbosity.paths {
        lines.extend(paths(backend));
    }
    if verbosity.arguments {
        lines.push(text::joined("hipcc-args: ", os.shell_line(typed)));
    }
    if verbosity.command {
        for command in plan.earlier_commands().iter().chain([&plan.command()]) {
            lines.push(text::joined("hipcc-cmd: ", os.shell_line(command)));
        }
    }
    if plan.workload.writes_to_stdout {
        print_error(text::join_lines(lines));
    } else {
        print(text::join_lines(lines))?;
    }
    if backend.args().has(opt::version) {
        print(format!("HIP version: {}\n", long_version(backend)?))?;
    }
    Ok(())
}

/// The `NAME=value` lines for `HIPCC_VERBOSE`. A missing part gets an empty value.
fn paths(backend: &dyn Backend) -> Vec<BString> {
    let line = |(name, path): (&str, Result<Path>)| {
        text::joined(
            format!("{name}="),
            path.map(|it| it.to_word()).unwrap_or_default(),
        )
    };
    let (platform, hip) = (backend.platform(), backend.install().hip());
    let mut lines = vec![
        line((vars::HIP_PATH, hip.map(|hip| hip.root.path.clone()))),
        text::joined("HIP_PLATFORM=", platform.name),
        text::joined("HIP_COMPILER=", platform.compiler),
        text::joined("HIP_RUNTIME=", platform.runtime),
    ];
    lines.extend(backend.verbose_paths().into_iter().map(line));
    lines
}

fn long_version(backend: &dyn Backend) -> Result<String> {
    backend.install().hip()?;
    let version = backend.install().version();
    Ok(version.map_or("unknown".to_owned(), Version::long))
}
