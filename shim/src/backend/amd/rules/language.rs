//! hipcc's defaults: C++, its choice of language for each file, and `-O3`.

use super::context::Context;
use crate::backend::amd::invocation::LanguageChoice;
use crate::backend::invoked_as::InvokedAs;
use crate::base::Result;
use crate::clang::opt;
use crate::clang::summary::{Optimization, Phase};
use crate::cmdline::{Edit, Place};

pub(super) fn defaults(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let mut edits = Vec::new();
    edits.extend(driver_mode(context));
    let has_use_for_level = call.compiles() || call.phase() == Phase::Link;
    let lacks_level = call.summary.optimization == Optimization::Unspecified;
    if call.is_hipcc() && has_use_for_level && lacks_level {
        edits.push(Place::Front.put(["-O3"], "hipcc's default level"));
    }
    if call.compiles_hip() && call.implies_host_only() {
        let why = "one plain make rule, from the host pass";
        edits.push(Place::Front.put(["--cuda-host-only"], why));
    }
    Ok(edits)
}

fn driver_mode(context: &Context) -> Option<Edit> {
    let wants_cxx = context.call.invoked_as != InvokedAs::Clang;
    if context.call.bypasses_driver || context.clang.is_cxx_driver() == wants_cxx {
        return None;
    }
    let (flag, name) = if wants_cxx {
        ("--driver-mode=g++", "clang++")
    } else {
        ("--driver-mode=gcc", "clang")
    };
    let why = format!("this clang would not act as {name} by its name");
    Some(Place::Front.put([flag], why))
}

/// `-x` is sticky, so one is added wherever the language in force is not the next input's.
pub(super) fn select(context: &Context) -> Result<Vec<Edit>> {
    const BY_NAME: &str = "none";
    let call = context.call;
    if call.phase() == Phase::Query {
        return Ok(Vec::new());
    }
    let mut edits = Vec::new();
    let mut inputs = call.inputs.iter().peekable();
    let mut in_force: &[u8] = BY_NAME.as_bytes();
    let mut typed: &[u8] = in_force;
    for (index, arg) in call.indexed() {
        if arg.is(opt::x) {
            typed = arg.value();
            in_force = typed;
        }
        let Some(input) = inputs.next_if(|input| input.index == index) else {
            continue;
        };
        let (wanted, why) = match input.chosen_by {
            LanguageChoice::User => (typed, "your language for"),
            LanguageChoice::Clang => (BY_NAME.as_bytes(), "the earlier -x is not meant for"),
            LanguageChoice::Hipcc(language) => (language.as_bytes(), "hipcc's language for"),
        };
        if in_force != wanted {
            edits.push(Place::Before(index).put([b"-x", wanted], format!("{why} {}", arg.text())));
            in_force = wanted;
        }
    }
    Ok(edits)
}
