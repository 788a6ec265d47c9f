//! Keeps flags that only mean something on a CPU, such as distributions' hardening, from the device pass.

use super::{Context, Edit, Place};
use crate::base::diagnostic::Result;
use crate::cmdline::arg::Arg;

/// The device pass rejects each of these. None changes a type's layout, which the two sides must share.
const HOST_ONLY: &[&str] = &[
    "-fcf-protection=",
    "-fpatchable-function-entry=",
    "-fzero-call-used-regs=",
    "-mbranch-protection=",
    "-mfpmath=",
    "-mfunction-return=",
    "-mstack-protector-guard=",
    "-mstack-protector-guard-offset=",
    "-mstack-protector-guard-reg=",
    "-mstack-protector-guard-symbol=",
    "-mtls-dialect=",
];

fn is_host_only(arg: &Arg) -> bool {
    HOST_ONLY.contains(&arg.name()) || arg.text() == "-fsanitize=safe-stack"
}

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    if !call.builds_device() {
        return Ok(Vec::new());
    }
    let confine = |index: usize| match call.builds_host() {
        true => Place::Before(index).put(
            ["-Xarch_host"],
            "the device pass would reject the next flag",
        ),
        false => Edit::remove(index, "it is for the host pass, and there is none"),
    };
    Ok(context
        .args()
        .filter(|(_, arg)| is_host_only(arg))
        .map(|(index, _)| confine(index).repair())
        .collect())
}
