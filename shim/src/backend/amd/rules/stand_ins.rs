//! Temporary files for a link of device code: stand-ins for the files whose names clang would
//! mishandle, and for an object where the link has none.

use std::collections::{HashMap, HashSet};

use bstr::{BString, ByteSlice};

use super::context::Context;
use crate::backend::amd::invocation::Input;
use crate::backend::amd::link_inputs::RdcObject;
use crate::base::{Path, Result};
use crate::clang::language::{Language, extension};
use crate::clang::opt;
use crate::cmdline::{Edit, Place, Query};
use crate::fatbin::contents::Driver;
use crate::plan::{Content, ScratchFile};

/// What takes the place of one input.
struct StandIn {
    index: usize,
    file: Option<ScratchFile>,
    why: &'static str,
}

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let edit = |StandIn { index, file, why }| {
        let word = file.as_ref().map(ScratchFile::word);
        Place::Instead(index).repair(word, why)
    };
    let mut edits: Vec<Edit> = stand_ins(context).into_iter().map(edit).collect();
    if let Some(object) = empty_object(context) {
        let why = "the old driver links the device code of archives only beside an object";
        edits.push(Place::Front.repair([object.word()], why));
    }
    Ok(edits)
}

pub(crate) fn files(context: &Context) -> Vec<ScratchFile> {
    let files = stand_ins(context).into_iter().filter_map(|it| it.file);
    files.chain(empty_object(context)).collect()
}

/// Clang takes the file for an object because of its name. The linker reads it as an empty script,
/// which suits any processor.
fn empty_object(context: &Context) -> Option<ScratchFile> {
    let call = context.call;
    let is_object = |input: &Input| extension(call.file(input)) == b"o";
    let has_object =
        call.compiles_hip() || call.link_inputs.has_objects() || call.inputs.iter().any(is_object);
    let is_needed = call.links_device_code()
        && call.link_inputs.has_archive_of(Driver::Old)
        && !has_object
        && !call.seen().has(opt::emit_static_lib)
        && !context.machine.os().is_windows();
    is_needed.then(|| ScratchFile {
        name: "empty.o".to_owned(),
        content: Content::Text("/* Nothing. */\n".into()),
    })
}

fn stand_ins(context: &Context) -> Vec<StandIn> {
    let (machine, call) = (context.machine, context.call);
    let rdc_objects = call.link_inputs.rdc_objects.iter();
    let rdc_objects: HashMap<BString, &RdcObject> =
        rdc_objects.map(|it| (it.file.to_word(), it)).collect();
    let mut seen = HashSet::new();
    let mut stand_ins = Vec::new();
    for (index, name) in call.files_in(Language::Linked) {
        let file = machine.path(name);
        let Some(rdc_object) = rdc_objects.get(&file.to_word()) else {
            continue;
        };
        let real = machine.resolved_or_same(&file);
        let is_repeated = rdc_object.member.is_some() && !seen.insert(real.to_word());
        stand_ins.extend(
            if is_repeated && context.clang.capabilities.reads_archives_by_path {
                Some(for_repeated_archive(context, index, &real))
            } else {
                for_odd_name(index, rdc_object, real)
            },
        );
    }
    stand_ins
}

/// CMake repeats an archive when two archives need each other. A linker script hides the repetition
/// from clang. On Windows the repetition is dropped, since the linkers there do not need it.
fn for_repeated_archive(context: &Context, index: usize, archive: &Path) -> StandIn {
    let script = ScratchFile {
        name: format!("{index}.ld"),
        content: Content::Text(
            [b"INPUT(\"", archive.text().as_bytes(), b"\")\n"]
                .concat()
                .into(),
        ),
    };
    let can_name_it = !context.machine.os().is_windows() && !archive.text().contains(&b'"');
    StandIn {
        index,
        file: can_name_it.then_some(script),
        why: "clang would link an archive's device code each time that it is named",
    }
}

fn for_odd_name(index: usize, rdc_object: &RdcObject, real: Path) -> Option<StandIn> {
    let usual = if rdc_object.member.is_some() {
        ["a", "lib"]
    } else {
        ["o", "obj"]
    };
    let name = rdc_object.file.name();
    if rdc_object.driver == Driver::New || usual.iter().any(|it| it.as_bytes() == extension(&name))
    {
        return None;
    }
    let link = ScratchFile {
        name: format!("{index}-{name}.{}", usual[0]),
        content: Content::SameAs(real),
    };
    let why = "the old driver knows objects and archives only by the ends of their names";
    Some(StandIn {
        index,
        file: Some(link),
        why,
    })
}
