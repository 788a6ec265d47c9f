//! `hipcc` and `hipcxx`: expand, parse, discover, plan, launch.

use bstr::BString;

use super::{compiler_queries as queries, print, print_error};
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::persona::Persona;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::query::Query;
use crate::plan::Plan;
use crate::{execute as speedup, process as launch};

pub fn run(machine: &dyn Machine, persona: Persona, typed: &[BString]) -> Result<i32> {
    if typed.is_empty() && persona == Persona::Hipcc {
        return print("No Arguments passed, exiting ...\n").map(|()| 0);
    }
    let call = Invocation::read(machine, persona, typed)?;
    if call.args.has(opt::help) {
        print(queries::help(persona))?;
    }
    let install = Install::for_call(machine, &call)?;
    launch::check_for_loop(
        machine,
        install.clang.as_ref().ok().map(|clang| &clang.program.path),
    )?;

    if call.args.has(opt::print_rocm_search_dirs) {
        print_error(queries::search_folders(machine, &install));
        if call.phase() == Phase::Query
            && !call
                .args
                .has_any(&[opt::v, opt::_HASH_HASH_HASH, opt::version, opt::help])
        {
            return Ok(0);
        }
    }
    if let Some(answer) = queries::answer_without_clang(machine, &call, &install)? {
        return print(answer).map(|()| 0);
    }

    let plan = Plan::make(machine, &call, &install)?;
    for warning in &plan.warnings {
        print_error(warning.render(persona.name(), "warning"));
    }
    if call.is_hipcc() {
        let trace = queries::trace(machine, &call, &install, &plan, typed)?;
        if call.stdout_is_product() {
            print_error(trace)
        } else {
            print(trace)?
        }
        if call.args.has(opt::version) {
            print(format!(
                "HIP version: {}\n",
                queries::long_version(&install)?
            ))?;
        }
    }
    if speedup::compile(machine, &plan) {
        Ok(0)
    } else {
        launch::run(machine, &plan)
    }
}
