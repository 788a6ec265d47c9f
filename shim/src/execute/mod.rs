//! Two opt-in ways to be faster than plain clang: parallel jobs, and precompiled HIP headers.
//!
//! Both run the jobs that clang lists under `-###`. Whatever goes wrong on the way, the plain
//! command runs instead, so errors are always clang's own.

#[cfg(unix)]
pub mod cache;
#[cfg(unix)]
mod freshness;
#[cfg(unix)]
mod prefix;
#[cfg(unix)]
mod schedule;
#[cfg(unix)]
mod task;

use std::num::NonZeroUsize;

use bstr::ByteSlice;

use crate::backend::amd::invocation::Invocation;

use crate::backend::amd::options;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::{text, vars};
use crate::clang::language::Language;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::arg::Arg;
use crate::cmdline::query::Query;
use crate::cmdline::table::Name;
use crate::plan::Plan;

/// With these, the driver does more than run its jobs, or the jobs are not what a compile would run.
const NEEDS_THE_DRIVER: &[Name] = &[
    opt::_HASH_HASH_HASH,
    opt::v,
    opt::save_temps_EQ,
    opt::save_stats_EQ,
    opt::include_pch,
    opt::MJ,
    opt::gen_cdb_fragment_path,
    opt::frecord_command_line,
    opt::grecord_command_line,
    opt::fproc_stat_report,
    opt::fproc_stat_report_EQ,
    opt::fdriver_only,
    opt::gen_reproducer_EQ,
    opt::working_directory,
    opt::time,
];

#[derive(Default)]
pub struct Speedup {
    /// How many jobs we run at once, if more than one.
    pub jobs: Option<usize>,
    pub cache: Option<Path>,
    /// Why the command takes the plain path in spite of these.
    pub declined: Option<String>,
    /// Whether this clang has `-parallel-jobs` itself.
    pub clang_has_flag: bool,
}

impl Speedup {
    pub fn decide(
        machine: &dyn Machine,
        call: &Invocation,

        has_launcher: bool,
        clang_has_flag: bool,
    ) -> Result<Self> {
        let flag = call.args.value(options::parallel_jobs_EQ);
        let jobs = match (flag, machine.variable(vars::HIPSHIM_JOBS)) {
            (Some(value), _) => job_count("-parallel-jobs", value)?,
            (None, Some(value)) => job_count(vars::HIPSHIM_JOBS, &value)?,
            (None, None) => 1,
        };

        let mut speedup = Self {
            jobs: Some(jobs).filter(|&jobs| jobs > 1),
            cache: cache_folder(machine),
            declined: None,
            clang_has_flag,
        };
        #[cfg(unix)]
        if speedup.cache.is_some() {
            cache::size_limit(machine)?;
        }
        if speedup.is_requested() {
            let is_left_to_clang = speedup.clang_has_flag && speedup.cache.is_none();
            speedup.declined = is_left_to_clang
                .then(|| "this clang has -parallel-jobs itself".to_owned())
                .or_else(|| obstacle(machine, call, has_launcher));
        }
        Ok(speedup)
    }

    pub fn is_requested(&self) -> bool {
        self.jobs.is_some() || self.cache.is_some()
    }
}

fn job_count(name: &str, value: &[u8]) -> Result<usize> {
    let count: Option<NonZeroUsize> = match value.trim_ascii() {
        b"auto" => Some(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)),
        number => text::parse(number),
    };
    count.map(NonZeroUsize::get).ok_or_else(|| {
        Diagnostic::new(format!(
            "{name} is '{}'; it must be a number from 1, or 'auto'",
            value.as_bstr()
        ))
    })
}

/// The folder that `HIPSHIM_CACHE` turns on.
pub fn cache_folder(machine: &dyn Machine) -> Option<Path> {
    match machine.variable(vars::HIPSHIM_CACHE)?.as_slice() {
        b"0" => None,
        b"1" => default_cache_folder(machine),
        folder => Some(machine.path(folder)),
    }
}

pub fn default_cache_folder(machine: &dyn Machine) -> Option<Path> {
    let absolute = |name: &'static str| {
        machine
            .path_variable(name)
            .map(|it| it.path)
            .filter(Path::is_absolute)
    };
    Some(
        absolute(vars::XDG_CACHE_HOME)
            .or_else(|| Some(absolute(vars::HOME)?.join(".cache")))?
            .join("hipshim"),
    )
}

/// Why we cannot be sure of a command, judging by its arguments.
fn obstacle(machine: &dyn Machine, call: &Invocation, has_launcher: bool) -> Option<String> {
    let is_stream = |arg: &Arg| {
        arg.is_input()
            && (arg.text() == "-"
                || machine.kind(&machine.path(arg.text()))
                    == Some(crate::base::machine::Kind::Special))
    };
    let reason = if machine.os().is_windows() {
        "it is not available on Windows"
    } else if has_launcher {
        "HIP_CLANG_LAUNCHER has to see the whole command"
    } else if !call.any(|language| language == Language::Hip) || call.phase() < Phase::Compile {
        "no HIP source is compiled"
    } else if call.args.iter().any(is_stream) {
        "it reads standard input or a pipe"
    } else if call.stdout_is_product() {
        "it writes to standard output"
    } else {
        return call
            .args
            .last_of(NEEDS_THE_DRIVER)
            .map(|arg| format!("it has {}", arg.text()));
    };
    Some(reason.to_owned())
}

/// What would happen to a plan. This asks clang for its jobs, but runs none.
#[derive(Default)]
pub struct Preview {
    /// Why it takes the plain path.
    pub why_plain: Option<String>,
    /// What keeps some pass from using the cache.
    pub why_uncached: Option<String>,
}

pub fn preview(machine: &dyn Machine, plan: &Plan) -> Preview {
    #[cfg(unix)]
    if plan.speedup.declined.is_none() {
        return match schedule::list_jobs(machine, plan) {
            Err(why) => Preview {
                why_plain: Some(why),
                why_uncached: None,
            },
            Ok(list) => {
                let mut passes = list
                    .jobs
                    .iter()
                    .filter(|job| job.is_compiler() && plan.speedup.cache.is_some());
                Preview {
                    why_plain: None,
                    why_uncached: passes.find_map(prefix::obstacle),
                }
            }
        };
    }
    let _ = machine;
    Preview {
        why_plain: plan.speedup.declined.clone(),
        why_uncached: None,
    }
}

/// Whether the command has been carried out. If not, nothing of the attempt remains.
pub fn compile(machine: &dyn Machine, plan: &Plan) -> bool {
    #[cfg(unix)]
    if plan.speedup.is_requested() && plan.speedup.declined.is_none() {
        return schedule::compile(machine, plan);
    }
    let _ = (machine, plan);
    false
}
