//! hipcc's defaults: C++, its choice of language for each file, and `-O3`.

use super::{Context, Edit, Place};
use crate::base::diagnostic::Result;
use crate::cmdline::arg::Meaning;
use crate::cmdline::query::Phase;

pub fn defaults(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let mut edits = Vec::new();
    if !context.clang.is_cxx_driver() {
        edits.push(Place::Front.put(
            ["--driver-mode=g++"],
            "this clang would not act as clang++ by its name",
        ));
    }
    if call.is_hipcc()
        && (call.compiles() || call.phase == Phase::Link)
        && call.optimization_level().is_none()
    {
        edits.push(Place::Front.put(["-O3"], "hipcc's default level"));
    }
    if call.compiles_hip() && call.implies_host_only() {
        edits.push(Place::Front.put(
            ["--cuda-host-only"],
            "one plain make rule, from the host pass",
        ));
    }
    Ok(edits)
}

/// `-x` is sticky, so one is added wherever the language in force is not the next input's.
pub fn select(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    if call.phase == Phase::Query {
        return Ok(Vec::new());
    }
    let mut edits = Vec::new();
    let mut inputs = call.inputs.iter().peekable();
    let mut in_force: &[u8] = b"none";
    for (index, arg) in context.args() {
        if arg.name() == "-x" {
            in_force = arg.value();
        }
        let Some(input) = inputs.next_if(|input| input.index == index) else {
            continue;
        };
        let wanted = input.needs_x.unwrap_or("none");
        if matches!(arg.meaning, Meaning::Input { forced: false, .. })
            && in_force != wanted.as_bytes()
        {
            let why = match input.needs_x {
                Some(_) => format!("hipcc's language for {}", arg.text()),
                None => format!("the earlier -x is not meant for {}", arg.text()),
            };
            edits.push(Place::Before(index).put(["-x", wanted], why));
            in_force = wanted.as_bytes();
        }
    }
    Ok(edits)
}
