//! Names to the device linker the files that only the host's linker would find.

use super::context::Context;
use crate::backend::nvidia::escape::list_option;
use crate::backend::nvidia::link_inputs::RdcObject;
use crate::backend::nvidia::source::InputKind;
use crate::base::Result;
use crate::cmdline::{Edit, Place};
use crate::plan::{Content, ScratchFile};

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for (rdc_object, stand_in) in overlooked(context) {
        let word = stand_in.map_or_else(|| rdc_object.file.to_word(), |it| it.word());
        let option = list_option(context.os(), "-Xnvlink=", &[&word])?;
        let why = format!("nvcc would miss the device code of '{}'", rdc_object.file);
        edits.push(Place::Back.repair([option], why));
    }
    Ok(edits)
}

pub(crate) fn scratch_files(context: &Context) -> Vec<ScratchFile> {
    overlooked(context)
        .filter_map(|(_, stand_in)| stand_in)
        .collect()
}

/// The files that the device linker would miss, each with a stand-in if the linker would refuse its name.
fn overlooked<'a>(
    context: &'a Context,
) -> impl Iterator<Item = (&'a RdcObject, Option<ScratchFile>)> {
    let (machine, call) = (context.machine, context.call);
    let numbered = context.rdc_objects.iter().enumerate();
    let linked = numbered.filter(move |_| call.links_device_code());
    linked.filter_map(move |(number, rdc_object)| {
        if InputKind::to_nvcc(rdc_object.file.text()) == InputKind::Object {
            return rdc_object.is_hidden.then_some((rdc_object, None));
        }
        let is_archive = machine
            .read_start(&rdc_object.file, 2)
            .is_some_and(|it| it == b"!<");
        let stand_in = ScratchFile {
            name: format!("device-{number}.{}", if is_archive { "a" } else { "o" }),
            content: Content::SameAs(machine.absolute(&rdc_object.file)),
        };
        Some((rdc_object, Some(stand_in)))
    })
}
