//! `-Werror`, which has to reach nvcc's own front end as well as the host's compiler.

use super::context::Context;
use crate::base::Result;
use crate::cmdline::{Arg, Edit};

pub fn translates(arg: &Arg) -> bool {
    !arg.is_input() && (arg.text() == "-Werror" || arg.text() == "-Wno-error")
}

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let indices = context.indices(translates);
    let is_on = |index: &usize| context.call.args[*index].text() == "-Werror";
    let (words, why) = if indices.last().is_some_and(is_on) {
        let why = "for nvcc's own warnings and the host compiler's";
        (vec!["-Werror=all-warnings".into()], why)
    } else {
        (Vec::new(), "that is nvcc's default")
    };
    Ok(context.keep_last(&indices, words, why))
}
