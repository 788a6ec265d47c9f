//! What AMD's hipcc prints by itself on NVIDIA's platform, in the formats that build systems parse.

use bstr::{BString, ByteVec};

use super::answers::{Answered, Answers};
use super::help;
use super::trace::{self, Paths};
use crate::backend::hipcc_options::{cxxflags, ldflags, short_version};
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::Nvidia;
use crate::backend::nvidia::install::Install;
use crate::backend::nvidia::invocation::Invocation;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::probe::Probe;
use crate::base::vars;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::query::Query;
use crate::plan::Plan;
use crate::plan::vendor::Vendor;
use crate::process::streams::print;

const QUIET: &str = " -Wno-deprecated-gpu-targets";

impl Answers for Nvidia {
    fn offer_help(call: &Invocation) -> Result<()> {
        if call.args.has(opt::help) {
            print(help::page(call.invoked_as, Vendor::Nvidia))?;
        }
        Ok(())
    }

    fn answer(
        machine: &dyn Machine,
        _: &dyn Probe,
        call: &Invocation,
        install: &Install,
    ) -> Result<Answered> {
        let args = &call.args;
        if args.has(opt::print_rocm_search_dirs) {
            trace::print_search_dirs(&install.candidates(machine));
            if call.phase == Phase::Query && !args.has_any(&[opt::version, opt::help]) {
                return Ok(Answered::Fully);
            }
        }
        if !args.has_any(&[short_version, cxxflags, ldflags]) {
            return Ok(Answered::NotYet);
        }
        let mut answer = BString::default();
        if args.has_any(&[short_version, opt::version]) {
            answer.push_str(long_version(install)? + "\n");
        }
        if args.has(cxxflags) {
            answer.push_str(compile_flags(install)?);
        }
        if args.has(ldflags) {
            answer.push_str(link_flags(machine, install)?);
        }
        print(answer)?;
        Ok(Answered::Fully)
    }

    fn announce(
        machine: &dyn Machine,
        call: &Invocation,
        install: &Install,
        plan: &Plan,
        typed: &[BString],
    ) -> Result<()> {
        if call.invoked_as != InvokedAs::Hipcc {
            return Ok(());
        }
        trace::print_verbose(machine, &call.args, plan, typed, || paths(install))?;
        if call.args.has(opt::version) {
            print(format!("HIP version: {}\n", long_version(install)?))?;
        }
        Ok(())
    }
}

/// The answer to `--cxxflags`.
pub fn compile_flags(install: &Install) -> Result<BString> {
    let dirs = [
        install.cuda()?.include_dir.clone(),
        Some(install.hip()?.include_dir()),
    ];
    let mut flags = BString::from(QUIET);
    // Naming /usr/include would break the C++ library's `#include_next`.
    for dir in dirs
        .iter()
        .flatten()
        .filter(|it| it.text() != "/usr/include")
    {
        flags.push_str(dir.after(" -isystem "));
    }
    Ok(flags)
}

/// The answer to `--ldflags`.
pub fn link_flags(machine: &dyn Machine, install: &Install) -> Result<BString> {
    let mut flags = BString::from(format!("{QUIET} -lcuda -lcudart"));
    if let Some(dir) = install.cuda()?.library_dir(machine) {
        flags.push_str(dir.after(" -L"));
    }
    Ok(flags)
}

fn long_version(install: &Install) -> Result<String> {
    install.hip()?;
    Ok(trace::long_version(install.version()))
}

fn paths(install: &Install) -> Paths {
    let hip = install.hip().map(|hip| hip.root.path.to_word());
    let cuda = install.cuda().map(|cuda| cuda.root.path.to_word());
    let (compiler, runtime) = Vendor::Nvidia.compiler_and_runtime();
    vec![
        (vars::HIP_PATH, hip.unwrap_or_default()),
        (vars::HIP_PLATFORM, Vendor::Nvidia.name().into()),
        ("HIP_COMPILER", compiler.into()),
        ("HIP_RUNTIME", runtime.into()),
        (vars::CUDA_PATH, cuda.unwrap_or_default()),
    ]
}
