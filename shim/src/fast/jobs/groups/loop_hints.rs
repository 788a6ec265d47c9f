//! Detects a group that may miss a warning that the whole module would give.
//!
//! A function that is not inlined has fewer callers in a group. An argument may then become a constant,
//! which lets the optimiser obey a loop hint instead of warning that it cannot.

use super::lexer;
use super::module::{EntityKind, Id, Module};

/// The name suffixes of the loop hints that the optimiser has to obey.
const FORCING: [&str; 4] = [".enable\"", ".full\"", ".count\"", ".width\""];

/// Whether the roots reach such a hint through a function that is never inlined.
pub(super) fn depend_on_callers(module: &Module, roots: &[Id]) -> bool {
    let needed = module.needed_by(roots).into_iter();
    let uninlined = Vec::from_iter(needed.filter(|id| is_optimised_apart(module, *id)));
    let mut reached = module.needed_by(&uninlined).into_iter();
    reached.any(|id| is_forcing_hint(module, id))
}

fn is_optimised_apart(module: &Module, id: Id) -> bool {
    let has = |word: &str| {
        let mut sets = module[id]
            .needs()
            .filter(|it| module[*it].kind == EntityKind::Attributes);
        sets.any(|set| lexer::tokens(module[set].text).any(|it| it.is(word)))
    };
    module[id].kind == EntityKind::Function && has("noinline") && !has("optnone")
}

fn is_forcing_hint(module: &Module, id: Id) -> bool {
    let is_hint = |name: &[u8]| {
        name.starts_with(b"!\"llvm.loop.") && FORCING.iter().any(|it| name.ends_with(it.as_bytes()))
    };
    module[id].kind == EntityKind::Metadata
        && lexer::tokens(module[id].text).any(|it| is_hint(it.text))
}
