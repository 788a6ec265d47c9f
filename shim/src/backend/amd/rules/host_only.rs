//! Keeps flags that only mean something on a CPU, such as hardening, from the device pass.

use super::context::Context;
use crate::base::diagnostic::Result;
use crate::clang::opt;
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::{Edit, Place};
use crate::cmdline::table::Name;

/// The device pass rejects each of these. None changes a type's layout, which both sides share.
const HOST_ONLY: &[Name] = &[
    opt::fcf_protection_EQ,
    opt::fpatchable_function_entry_EQ,
    opt::fzero_call_used_regs_EQ,
    opt::mbranch_protection_EQ,
    opt::mfpmath_EQ,
    opt::mfunction_return_EQ,
    opt::mstack_protector_guard_EQ,
    opt::mstack_protector_guard_offset_EQ,
    opt::mstack_protector_guard_reg_EQ,
    opt::mstack_protector_guard_symbol_EQ,
    opt::mtls_dialect_EQ,
];

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    if !call.builds_device() {
        return Ok(Vec::new());
    }
    let builds_host = call.builds_host();
    let mut edits = Vec::new();
    for (index, _) in call.indexed().filter(|(_, arg)| is_host_only(arg)) {
        let edit = if builds_host {
            Place::Before(index).put(
                ["-Xarch_host"],
                "the device pass would reject the next flag",
            )
        } else {
            Edit::remove(index, "it is for the host pass, and there is none")
        };
        edits.push(edit.repair());
    }
    Ok(edits)
}

fn is_host_only(arg: &Arg) -> bool {
    arg.is_any(HOST_ONLY) || (arg.is(opt::fsanitize_EQ) && arg.value() == "safe-stack")
}
