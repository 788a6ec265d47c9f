//! `--emit-static-lib`. With `-fgpu-rdc` the archive also gets a device link, so that any linker can use it.

use bstr::{BString, ByteSlice};

use super::context::Context;
use crate::base::{Diagnostic, Path, Result};
use crate::clang::opt;
use crate::cmdline::edit::{Change, Edited};
use crate::cmdline::{Edit, Place, Query};
use crate::plan::SCRATCH;

pub(super) const RULE: &str = "static library";

const DEFAULT_OUTPUT: &str = "a.out";

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let flags = context.indices(|arg| arg.is(opt::emit_static_lib));
    if !call.makes_archive() {
        return Ok(context.keep_last(&flags, Vec::new(), "nothing is linked"));
    }
    let mut files = call
        .inputs
        .iter()
        .filter(|it| !it.kind.is_source())
        .map(|it| call.file(it));
    if let Some(file) = files.find(|it| !it.ends_with_str(".o") && !it.ends_with_str(".obj")) {
        let error = Diagnostic::new(format!("nvcc cannot put '{file}' into a static library"));
        return Err(
            error.fix("name sources and .o files alone, and link that file with the program")
        );
    }
    let mut words = vec![BString::from("-lib")];
    words.extend(
        call.links_device_code()
            .then(|| device_object(context).into()),
    );
    let mut edits = context.keep_last(&flags, words, "nvcc's words for it");
    if !call.args.has(opt::o) {
        edits.push(Place::Back.put(["-o", DEFAULT_OUTPUT], "clang's name for the output"));
    }
    Ok(edits)
}

/// The run that makes the device link from the main run's inputs.
pub(super) fn device_link(context: &Context, changes: &[Change]) -> Option<Vec<BString>> {
    let call = context.call;
    let added = ["-dlink", "-o", &device_object(context)];
    let mut changes = changes.to_vec();
    changes.retain(|it| it.rule != RULE);
    let is_due = call.makes_archive() && call.links_device_code();
    is_due.then(|| {
        Edited::variant(
            &call.args,
            &changes,
            |it| it.is_any(&[opt::o, opt::emit_static_lib]),
            &added,
        )
    })
}

/// The archive to remove before the run, since nvcc would append to an existing one.
pub(crate) fn output(Context { machine, call, .. }: &Context) -> Option<Path> {
    let is_written = call.makes_archive() && !call.is_dry_run();
    is_written.then(|| machine.path(call.output().unwrap_or(DEFAULT_OUTPUT.into())))
}

fn device_object(context: &Context) -> String {
    format!("{SCRATCH}/device-link{}", context.os().object_suffix())
}
