//! Lets clang 15 take relocatable device code from an archive that is given by its path.
//!
//! It only looks in archives that are named with `-l`, so each is named that way as well.

use bstr::BString;

use super::context::Context;
use crate::backend::amd::link_inputs::RdcObject;
use crate::base::{Diagnostic, Path, Result, text};
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::{Edit, Place, Query};
use crate::machine::Machine;

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (machine, call) = (context.machine, context.call);
    if !call.links_device_code() || context.clang.capabilities.reads_archives_by_path {
        return Ok(Vec::new());
    }
    let mut dirs = machine.settings().library_path.clone();
    dirs.extend(call.seen().paths(machine, opt::L));
    let names = call
        .seen()
        .all(opt::l)
        .map(|it| it.value().into())
        .collect();
    let mut search = LibrarySearch {
        machine,
        dirs,
        names,
    };

    let mut edits = Vec::new();
    for (_, file) in call.files_in(Language::Linked) {
        let archive = machine.path(file);
        let holds_code = |it: &RdcObject| it.file == archive && it.member.is_some();
        if library_name(&archive.name()).is_none()
            && call.link_inputs.rdc_objects.iter().any(holds_code)
        {
            return Err(unreachable_name(&archive));
        }
        let words = search.extent(&archive)?;
        if !words.is_empty() {
            let why = format!("clang 15 would miss the device code in {archive}");
            edits.push(Place::Back.repair(words, why));
        }
    }
    Ok(edits)
}

/// The `-L` directories and `-l` names that clang has been given so far.
struct LibrarySearch<'a> {
    machine: &'a dyn Machine,
    dirs: Vec<Path>,
    names: Vec<BString>,
}

impl LibrarySearch<'_> {
    /// The arguments that make clang find a file by its name. None unless it is a `lib*.a`.
    fn extent(&mut self, archive: &Path) -> Result<Vec<BString>> {
        let file = archive.name();
        let Some(name) = library_name(&file).filter(|_| self.machine.is_file(archive)) else {
            return Ok(Vec::new());
        };

        let mut words = Vec::new();
        let mut in_dirs = self.dirs.iter().map(|dir| dir.join(&file));
        match in_dirs.find(|path| self.machine.is_file(path)) {
            Some(found) if self.machine.same_file(&found, archive) => {}
            Some(other) => return Err(name_clash(archive, &other)),
            None => {
                words.push(archive.parent().after("-L"));
                self.dirs.push(archive.parent());
            }
        }
        // Named twice, its device code would be linked twice.
        if !self.names.contains(&name) {
            words.push("-Wl,--push-state,-Bstatic".into());
            words.push(text::joined("-l", &name));
            words.push("-Wl,--pop-state".into());
            self.names.push(name);
        }
        Ok(words)
    }
}

fn library_name(file: &[u8]) -> Option<BString> {
    Some(file.strip_prefix(b"lib")?.strip_suffix(b".a")?.into())
}

fn unreachable_name(archive: &Path) -> Diagnostic {
    Diagnostic::new(format!(
        "clang 15 would leave out the kernels of '{archive}'"
    ))
    .note("with -fgpu-rdc it finds only archives that are named lib*.a")
    .fix("rename it, or use clang 16 or newer")
}

fn name_clash(archive: &Path, other: &Path) -> Diagnostic {
    let message = format!("clang 15 would take device code from '{other}' instead of '{archive}'");
    Diagnostic::new(message)
        .note("with -fgpu-rdc it finds archives by name, in the -L directories")
        .fix("rename one of the two, or use clang 16 or newer")
}
