//! Turns off host LTO for the old driver's relocatable objects. That driver's link reads their
//! symbol tables for the names that it must define, and cannot read the symbols of bitcode.

use super::context::Context;
use crate::base::Result;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::{Edit, Name, Place, Query};

/// What clang refuses without LTO, and the option that takes each back.
const NEEDS_LTO: &[(Name, Name)] = &[
    (opt::fwhole_program_vtables, opt::fno_whole_program_vtables),
    (
        opt::fvirtual_function_elimination,
        opt::fno_virtual_function_elimination,
    ),
];

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let args = call.seen();
    let makes_relocatable_object = call.summary.is_relocatable
        && call.phase() == Phase::Compile
        && call.builds_device()
        && call.builds_host()
        && !args.has_any(&[opt::S, opt::emit_llvm]);
    if !makes_relocatable_object
        || args.switch(opt::flto_EQ, opt::fno_lto) != Some(true)
        || context.uses_new_driver()
        || !context.clang.capabilities.has_fat_binary_symbol_per_object
    {
        return Ok(Vec::new());
    }
    let mut words = vec![opt::fno_lto.spelling()];
    let asked_for = NEEDS_LTO.iter().filter(|(on, _)| args.has(*on));
    words.extend(asked_for.map(|(_, off)| off.spelling()));
    let why = "no host LTO for this object: the link could not find its device code's handle";
    Ok(vec![Place::Back.repair(words, why)])
}
