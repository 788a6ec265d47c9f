//! What AMD's hipcc prints by itself, in the formats that build systems parse.

use bstr::{BString, ByteVec};

use super::answers::{Answered, Answers};
use super::help;
use super::trace::{self, Paths};
use crate::backend::amd::Amd;
use crate::backend::amd::gpu::defaults::Defaults;
use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::amd::rules::legacy::hcc_compatibility_flags;
use crate::backend::hipcc_options;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::base::vars;
use crate::clang::capabilities::Capabilities;
use crate::clang::opt;
use crate::clang::summary::{Optimization, Phase};
use crate::cmdline::query::Query;
use crate::cmdline::table::Name;
use crate::plan::Plan;
use crate::plan::vendor::Vendor;
use crate::process::streams::print;

const NEEDS_NO_CLANG: &[Name] = &[
    hipcc_options::short_version,
    hipcc_options::cxxflags,
    hipcc_options::ldflags,
];

/// With one of these, clang has something to add to the list of search directories.
const ALSO_ASKS_CLANG: &[Name] = &[opt::v, opt::_HASH_HASH_HASH, opt::version, opt::help];

impl Answers for Amd {
    fn offer_help(call: &Invocation) -> Result<()> {
        if call.args.has(opt::help) {
            print(help::page(call.invoked_as, Vendor::Amd))?;
        }
        Ok(())
    }

    fn answer(
        machine: &dyn Machine,
        probe: &dyn Probe,
        call: &Invocation,
        install: &Install,
    ) -> Result<Answered> {
        if call.args.has(opt::print_rocm_search_dirs) {
            trace::print_search_dirs(&install.candidates(machine));
            if call.phase() == Phase::Query && !call.args.has_any(ALSO_ASKS_CLANG) {
                return Ok(Answered::Fully);
            }
        }
        if !call.args.has_any(NEEDS_NO_CLANG) {
            return Ok(Answered::NotYet);
        }
        print(answer_without_clang(machine, probe, call, install)?)?;
        Ok(Answered::Fully)
    }

    fn announce(
        machine: &dyn Machine,
        call: &Invocation,
        install: &Install,
        plan: &Plan,
        typed: &[BString],
    ) -> Result<()> {
        if !call.is_hipcc() {
            return Ok(());
        }
        trace::print_verbose(machine, &call.args, plan, typed, || paths(machine, install))?;
        if call.args.has(opt::version) {
            print(format!("HIP version: {}\n", long_version(install)?))?;
        }
        Ok(())
    }
}

/// The answer to `--short-version`, `--cxxflags` and `--ldflags`.
pub fn answer_without_clang(
    machine: &dyn Machine,
    probe: &dyn Probe,
    call: &Invocation,
    install: &Install,
) -> Result<BString> {
    let has_level = call.summary.optimization != Optimization::Unspecified;
    let default_level = if has_level { "" } else { " -O3" };
    let mut answer = BString::default();
    if call
        .args
        .has_any(&[hipcc_options::short_version, opt::version])
    {
        answer.push_str(long_version(install)? + "\n");
    }
    if call.args.has(hipcc_options::cxxflags) {
        if let Ok(clang) = &install.clang {
            for flag in hcc_compatibility_flags(machine.settings(), &clang.capabilities) {
                answer.push_str(format!(" {flag}"));
            }
        }
        if call.compiles_hip() {
            answer.push_str(target_flags(machine, probe, call, install));
        }
        answer.push_str(default_level);
    }
    if call.args.has(hipcc_options::ldflags) {
        // Apart, the two answers are AMD's to the byte. Together, AMD's run into each other.
        if call.args.has(hipcc_options::cxxflags) {
            answer.push(b' ');
        }
        answer.push_str(format!("--driver-mode=g++{default_level}"));
        if install.request.library.is_some() || install.request.hip.is_some() {
            answer.push_str(install.runtime(machine)?.dir.path.after(" -L"));
        }
        answer.push_str(" --hip-link");
        if call.summary.is_relocatable {
            answer.push_str(target_flags(machine, probe, call, install));
        }
    }
    Ok(answer)
}

/// Each flag with a space before it. There is none for clang's default target.
fn target_flags(
    machine: &dyn Machine,
    probe: &dyn Probe,
    call: &Invocation,
    install: &Install,
) -> String {
    let settings = machine.settings();
    let defaults = Defaults::gather(machine, probe, call, install);
    let selection = Selection::choose(settings, call, &Capabilities::of(None), &defaults);
    if selection.is_clang_default() {
        return String::new();
    }
    let targets = selection.targets.iter();
    targets.map(|it| format!(" {}", it.flag())).collect()
}

fn long_version(install: &Install) -> Result<String> {
    install.hip()?;
    Ok(trace::long_version(install.version()))
}

fn paths(machine: &dyn Machine, install: &Install) -> Paths {
    let text = |path: Result<Path>| path.map(|path| path.to_word()).unwrap_or_default();
    let root = text(install.root().map(|root| root.path.clone()));
    let hip = text(install.hip().map(|hip| hip.root.path.clone()));
    let include = text(install.hip().map(|hip| hip.include_dir()));
    let runtime = text(install.runtime(machine).map(|runtime| runtime.dir.path));
    let clang = text(install.clang().map(|clang| clang.public_dir(machine)));
    let bitcode = text(install.bitcode().map(|bitcode| bitcode.dir.path.clone()));
    let rocclr_home = machine.settings().rocclr_home.clone();
    vec![
        (vars::HIP_PATH, hip),
        (vars::HIP_PLATFORM, "amd".into()),
        ("HIP_COMPILER", "clang".into()),
        ("HIP_RUNTIME", "rocclr".into()),
        (vars::ROCM_PATH, root.clone()),
        (vars::HIP_ROCCLR_HOME, rocclr_home.unwrap_or(root)),
        (vars::HIP_CLANG_PATH, clang),
        ("HIP_INCLUDE_PATH", include),
        (vars::HIP_LIB_PATH, runtime),
        (vars::DEVICE_LIB_PATH, bitcode),
    ]
}
