//! Lets clang 15 take relocatable device code from an archive that is given by its path.
//!
//! It only looks in archives that are named with `-l`, so each is named that way as well.

use super::{Context, Edit, Place};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::path::Path;
use crate::base::vars;
use crate::clang::language::Language;
use crate::cmdline::query::Query;

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (machine, call) = (context.machine, context.call);
    if !call.links_device_code() || context.clang.capabilities.reads_archives_by_path {
        return Ok(Vec::new());
    }
    let mut searched = machine.path_list(vars::LIBRARY_PATH);
    searched.extend(call.args.all("-L").map(|arg| machine.path(arg.value())));
    let mut named: Vec<Vec<u8>> = call
        .args
        .all("-l")
        .map(|arg| arg.value().to_vec())
        .collect();
    let mut edits = Vec::new();
    for input in call
        .inputs
        .iter()
        .filter(|input| input.language == Language::Linked)
    {
        let archive = machine.path(call.args[input.index].text());
        let file = archive.name();
        let Some(name) = file
            .strip_prefix(b"lib")
            .and_then(|rest| rest.strip_suffix(b".a"))
        else {
            continue;
        };
        if !machine.is_file(&archive) {
            continue;
        }
        let found = searched
            .iter()
            .map(|folder| folder.join(&file))
            .find(|path| machine.is_file(path));
        if let Some(other) = found
            .as_ref()
            .filter(|found| !machine.same_file(found, &archive))
        {
            return Err(name_clash(&archive, other));
        }
        let mut words = Vec::new();
        if found.is_none() {
            words.push(archive.parent().after("-L"));
            searched.push(archive.parent());
        }
        // Named twice, its device code would be linked twice.
        if !named.iter().any(|known| known == name) {
            named.push(name.to_vec());
            words.extend([
                "-Wl,--push-state,-Bstatic".into(),
                [b"-l", name].concat().into(),
                "-Wl,--pop-state".into(),
            ]);
        }
        if !words.is_empty() {
            edits.push(
                Place::Back
                    .put(
                        words,
                        format!("clang 15 would miss the device code in {archive}"),
                    )
                    .repair(),
            );
        }
    }
    Ok(edits)
}

fn name_clash(archive: &Path, other: &Path) -> Diagnostic {
    Diagnostic::new(format!(
        "clang 15 would take device code from '{other}' instead of '{archive}'"
    ))
    .note("with -fgpu-rdc it finds archives by name, in the -L folders")
    .fix("rename one of the two, or use clang 16 or newer")
}
