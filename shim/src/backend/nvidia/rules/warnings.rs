//! `-Werror`, which has to reach nvcc's own front end as well as the host's compiler.

use super::context::Context;
use crate::base::Result;
use crate::cmdline::{Arg, Edit, Place};

pub(super) fn translates(arg: &Arg) -> bool {
    !arg.is_input() && (arg.text() == "-Werror" || arg.text() == "-Wno-error")
}

/// Turns off nvcc's warnings about an unused variable or function, and a variable that is only set.
const ONLY_WITH_WALL: &str = "-diag-suppress=177,550";
/// Turns off nvcc's warning about `__device__` on a defaulted function.
const NEVER_FROM_CLANG: &str = "-diag-suppress=20012";

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let args = &context.call.args;
    let indices = context.indices(translates);
    if indices
        .last()
        .is_none_or(|it| args[*it].text() != "-Werror")
    {
        return Ok(context.keep_last(&indices, Vec::new(), "that is nvcc's default"));
    }
    let why = "for nvcc's own warnings and the host compiler's";
    let mut edits = context.keep_last(&indices, vec!["-Werror=all-warnings".into()], why);
    if context.call.compiles_cuda() {
        let asks_for_unused = |arg: &Arg| arg.text() == "-Wall" || arg.text() == "-Wunused";
        let mut words = vec![NEVER_FROM_CLANG];
        words.extend((!args.iter().any(asks_for_unused)).then_some(ONLY_WITH_WALL));
        edits.push(Place::Front.put(words, "clang would not give these warnings"));
    }
    Ok(edits)
}
