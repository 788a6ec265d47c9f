//! `hipcc` and `hipcxx`: expand, parse, discover, plan, launch.

use bstr::BString;

use super::{compiler_queries as queries, print, print_error};
use crate::args::parse::Persona;
use crate::args::query::{Phase, Query};
use crate::error::Result;
use crate::host::Host;
use crate::install::Install;
use crate::invocation::Invocation;
use crate::plan::Plan;
use crate::{launch, speedup};

pub fn run(host: &dyn Host, persona: Persona, typed: &[BString]) -> Result<i32> {
    if typed.is_empty() && persona == Persona::Hipcc {
        return print("No Arguments passed, exiting ...\n").map(|()| 0);
    }
    let call = Invocation::read(host, persona, typed)?;
    if call.args.has("-help") {
        print(queries::help(persona))?;
    }
    let install = Install::for_call(host, &call)?;
    launch::check_for_loop(
        host,
        install.clang.as_ref().ok().map(|clang| &clang.program.path),
    )?;

    if call.args.has("-print-rocm-search-dirs") {
        print_error(queries::search_folders(host, &install));
        if call.phase == Phase::Query && !call.args.has_any(&["-v", "-###", "--version", "-help"]) {
            return Ok(0);
        }
    }
    if let Some(answer) = queries::answer_without_clang(host, &call, &install)? {
        return print(answer).map(|()| 0);
    }

    let plan = Plan::make(host, &call, &install)?;
    for warning in &plan.warnings {
        print_error(warning.render(persona.name(), "warning"));
    }
    if call.is_hipcc() {
        let trace = queries::trace(host, &call, &install, &plan, typed)?;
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
    if speedup::compile(host, &plan) {
        Ok(0)
    } else {
        launch::run(host, &plan)
    }
}
