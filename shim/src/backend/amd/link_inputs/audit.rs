//! Asks for a link's output to be checked for lost kernels, where its inputs leave that in doubt.
//!
//! Each clang has its own way to match gfx90a with gfx90a:xnack-, or gfx11-generic with gfx1100. It
//! depends on the order and kind of the files, and each loses kernels in some cases.

use super::RdcObject;
use super::check::{FILES_SHOWN, holdings};
use crate::backend::amd::default_target::output_names;
use crate::backend::amd::rules::Context;
use crate::backend::link_line::ACCEPT_GAPS;
use crate::base::Diagnostic;
use crate::clang::opt;
use crate::cmdline::{Name, Query};
use crate::gpu::target::Target;
use crate::plan::LinkAudit;

const WRITE_NO_PROGRAM: &[Name] = &[
    opt::_HASH_HASH_HASH,
    opt::fdriver_only,
    opt::emit_static_lib,
];

pub(crate) fn wanted(context: &Context) -> Option<LinkAudit> {
    let (machine, call) = (context.machine, context.call);
    let (inputs, targets) = (&call.link_inputs, &context.targets?.targets);
    let accepts_gaps = machine.settings().ignores_mismatch();
    if accepts_gaps || call.seen().has_any(WRITE_NO_PROGRAM) {
        return None;
    }

    let is_in_doubt = |rdc_object: &&RdcObject| {
        let is_related = |held: &&Target| targets.iter().any(|it| it.narrowed_to(held).is_some());
        let mut related = Vec::from_iter(rdc_object.targets.iter().filter(is_related));
        related.sort();
        let has_features = related.iter().any(|it| !it.features.is_empty());
        !related.into_iter().eq(targets) || (has_features && !inputs.has_objects())
    };
    let mut doubtful = inputs.rdc_objects.iter().filter(is_in_doubt).peekable();
    doubtful.peek()?;

    let output = machine.path(output_names(context).pop()?);
    let flags = Vec::from_iter(targets.iter().map(Target::flag)).join(" ");
    let mut fix = format!("compile every file with {flags} and no other target for those GPUs");
    if !inputs.has_objects() {
        fix += ", and link one as an object";
    }
    let failure = Diagnostic::new(format!(
        "this link has lost kernels, so '{output}' is removed"
    ))
    .notes(doubtful.take(FILES_SHOWN).map(holdings))
    .note(ACCEPT_GAPS)
    .fix(fix);
    Some(LinkAudit {
        output,
        targets: targets.clone(),
        failure,
    })
}
