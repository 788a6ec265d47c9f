//! `hipcc` and `hipcxx`: expand, parse, discover, plan, launch.

use bstr::BString;

use super::{compiler_queries as queries, print, print_error};
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::cmdline::parse::Persona;
use crate::cmdline::query::{Phase, Query};
use crate::plan::Plan;
use crate::{execute as speedup, process as launch};

pub fn run(machine: &dyn Machine, persona: Persona, typed: &[BString]) -> Result<i32> {
    if typed.is_empty() && persona == Persona::Hipcc {
        return print("No Arguments passed, exiting ...\n").map(|()| 0);
    }
    let call = Invocation::read(machine, persona, typed)?;
    if call.args.has("-help") {
        print(queries::help(persona))?;
    }
    let install = Install::for_call(machine, &call)?;
    launch::check_for_loop(
        machine,
        install.clang.as_ref().ok().map(|clang| &clang.program.path),
    )?;

    if call.args.has("-print-rocm-search-dirs") {
        print_error(queries::search_folders(machine, &install));
        if call.phase == Phase::Query && !call.args.has_any(&["-v", "-###", "--version", "-help"]) {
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
        if call.args.has("--version") {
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
