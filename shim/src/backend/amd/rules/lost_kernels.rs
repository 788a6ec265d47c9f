//! Keeps a link from losing kernels, or from writing them where the runtime will not find them.

use super::context::Context;
use crate::backend::amd::invocation::Input;
use crate::base::{Diagnostic, Result};
use crate::clang::language::Language;
use crate::clang::opt;
use crate::clang::table::{for_device_passes, quietly};
use crate::cmdline::{Edit, Place, Query};

/// The new driver registers the kernels from a table that is reached only through its section's
/// start and stop symbols. Under `--gc-sections`, lld does not count those as uses.
pub(super) fn keep_registered(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    // Gold keeps the table, and rejects the option.
    let linker = call.seen().last_of(&[opt::fuse_ld_EQ, opt::ld_path_EQ]);
    let is_gold = linker.is_some_and(|it| it.value().ends_with(b"gold"));
    let has_table = call.is_hip_link() && context.uses_new_driver();
    if !has_table || !call.link_inputs.collects_garbage || is_gold {
        return Ok(Vec::new());
    }
    let why = "--gc-sections would drop the table that registers the kernels";
    Ok(vec![Place::Back.repair(["-Wl,-z,nostart-stop-gc"], why)])
}

/// Each partition of a link brings a note of metadata. With buffered printf each note has a table of
/// formats, and the runtime drops every note after the first that has one.
pub(super) fn keep_in_one_note(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let kind = for_device_passes(call.seen()).rfind(|(_, it)| it.is(opt::mprintf_kind_EQ));
    let mut hidden = call.seen().all(opt::Xclang);
    let is_buffered = kind.is_some_and(|(_, it)| it.value() == "buffered")
        || hidden.any(|it| it.value() == "-mprintf-kind=buffered");
    let links = call.links_device_code() || (call.builds_device() && !call.summary.is_relocatable);
    let may_be_buffered = is_buffered || call.link_inputs.may_buffer_printf;
    if !links || !may_be_buffered || !context.clang.capabilities.may_partition_device_link {
        return Ok(Vec::new());
    }
    let why =
        "printf may be buffered, and the runtime then finds the kernels of one partition alone";
    let words = quietly(["-Xoffload-linker", "--lto-partitions=1"]);
    Ok(vec![Place::Back.repair(words, why)])
}

/// In a device-only link, the new driver reports objects as unused, and succeeds without writing anything.
pub(super) fn refuse_device_only_link(context: &Context) -> Result<Vec<Edit>> {
    let (call, clang) = (context.call, &context.clang.capabilities);
    let is_bundled = |input: &Input| {
        let file = context.machine.path(call.file(input));
        call.link_inputs
            .rdc_objects
            .iter()
            .any(|it| it.file == file)
    };
    let is_ignored = |input: &&Input| match input.language {
        Language::Linked => true,
        Language::Intermediate => !(clang.links_bitcode_for_device_alone && is_bundled(input)),
        _ => false,
    };
    let is_affected = call.is_device_only_link() && context.uses_new_driver();
    let Some(input) = call.inputs.iter().find(is_ignored).filter(|_| is_affected) else {
        return Ok(Vec::new());
    };
    let file = call.file(input);
    let other_way = match clang.has_old_driver {
        true => "compile and link with --no-offload-new-driver",
        false => "link what --offload-device-only --gpu-bundle-output -emit-llvm -c writes",
    };
    let fix = format!(
        "{other_way}; or link objects with -fgpu-rdc -r, and take the bundle with \
         objcopy -O binary --only-section=.hip_fatbin"
    );
    Err(Diagnostic::new(format!(
        "this clang would leave '{file}' out of a device-only link"
    ))
    .note("its new offload driver links no such file that way")
    .fix(fix))
}
