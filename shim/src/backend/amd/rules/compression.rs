//! `--offload-compress`, which build systems give to every command.

use bstr::BString;

use super::context::Context;
use crate::base::Result;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::clang::table::quietly;
use crate::cmdline::{Edit, Name, Place, Query};
use crate::machine::vars::COMPRESSED_BUNDLE_FORMAT_VERSION;

const OPTIONS: &[Name] = &[
    opt::offload_compress,
    opt::no_offload_compress,
    opt::offload_compression_level_EQ,
];

/// The first HIP whose runtime unpacks the bundles that new clangs write by default.
const FIRST_HIP_WITH_VERSION_3: u32 = 7;

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    if needs_version_2(context) && context.machine.settings().bundle_format.is_none() {
        let why =
            format!("{COMPRESSED_BUNDLE_FORMAT_VERSION}=2, since this HIP cannot unpack version 3");
        edits.push(Place::Front.note(why));
    }
    if surely_bundles(context) {
        return Ok(edits);
    }
    if is_compressed(context) && writes_text(context) {
        let words = quietly(["--no-offload-compress"]);
        edits.push(Place::Back.repair(words, "the output is text"));
    }
    for (index, arg) in context.call.indexed().filter(|(_, it)| it.is_any(OPTIONS)) {
        let why = "clang may have nothing to compress here, and would warn";
        edits.push(Place::Instead(index).repair(quietly([arg.text()]), why));
    }
    Ok(edits)
}

/// The old driver also bundles the text of `-E` and `-S`, which nobody could read once it is compressed.
fn writes_text(context: &Context) -> bool {
    context.call.phase() <= Phase::Preprocess || context.call.seen().has(opt::S)
}

/// The bundle format to set for clang. The user's own value is returned too, so that caches learn of it.
pub(super) fn variable(context: &Context) -> Option<(&'static str, BString)> {
    let own = context.machine.settings().bundle_format.clone();
    let own = own.filter(|_| is_compressed(context));
    let version = own.or_else(|| needs_version_2(context).then(|| "2".into()))?;
    Some((COMPRESSED_BUNDLE_FORMAT_VERSION, version))
}

fn is_compressed(context: &Context) -> bool {
    let call = context.call;
    let choice = call
        .seen()
        .switch(opt::offload_compress, opt::no_offload_compress);
    call.has_targets() && choice == Some(true)
}

fn needs_version_2(context: &Context) -> bool {
    let hip = context.install.installed_version();
    is_compressed(context)
        && context.clang.capabilities.may_write_bundle_version_3
        && hip.is_some_and(|version| version.major < FIRST_HIP_WITH_VERSION_3)
}

fn surely_bundles(context: &Context) -> bool {
    let call = context.call;
    let makes_object = call.phase() == Phase::Compile
        && call.seen().has(opt::c)
        && !call.seen().has_any(&[opt::fsyntax_only, opt::emit_llvm]);
    let has_fat_binary = call.builds_device() && call.builds_host() && !call.summary.is_relocatable;
    call.links_device_code() || (has_fat_binary && (makes_object || call.phase() == Phase::Link))
}
