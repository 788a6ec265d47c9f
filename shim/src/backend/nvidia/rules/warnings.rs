//! `-Werror`, which has to reach nvcc's own front end as well as the host's compiler.

use super::context::Context;
use crate::base::diagnostic::Result;
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::{Edit, Place};

pub fn translates(arg: &Arg) -> bool {
    !arg.is_input() && (arg.text() == "-Werror" || arg.text() == "-Wno-error")
}

pub fn edits(Context { call, .. }: &Context) -> Result<Vec<Edit>> {
    let mut switches: Vec<(usize, &Arg)> = call.indexed().collect();
    switches.retain(|(_, arg)| translates(arg));
    let Some((last, arg)) = switches.pop() else {
        return Ok(Vec::new());
    };
    let remove = |(index, _)| Edit::remove(index, "a later one overrules it");
    let mut edits: Vec<Edit> = switches.into_iter().map(remove).collect();
    edits.push(if arg.text() == "-Werror" {
        let why = "for nvcc's own warnings and the host compiler's";
        Place::Instead(last).put(["-Werror=all-warnings"], why)
    } else {
        Edit::remove(last, "that is nvcc's default")
    });
    Ok(edits)
}
