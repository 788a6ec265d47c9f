//! Reads the headers of a link's objects and archives. A file that is no readable object or archive
//! is left to the linker.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::{Holder, LinkInputs};
use crate::backend::amd::invocation::Invocation;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::text;
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::arg::Arg;
use crate::cmdline::query::Query;
use crate::fatbin::device_link;
use crate::fatbin::relocatable::{Findings, relocatable_code};
use crate::gpu::target::Target;

/// The archive that one `-l` may stand for.
struct Library {
    index: usize,
    archive: Path,
    /// Whether the linker comes upon a shared library of that name first.
    has_shared_twin: bool,
}

pub fn read(machine: &dyn Machine, call: &Invocation) -> LinkInputs {
    if !call.is_hip_link() {
        return LinkInputs::default();
    }
    let may_link_device_code = may_link_device_code(call);
    let linked = call
        .inputs
        .iter()
        .filter(|it| it.language == Language::Linked);
    let mut files: Vec<Path> = linked
        .map(|it| machine.path(call.args[it.index].text()))
        .collect();
    let libraries = libraries(machine, call);
    files.extend(libraries.iter().map(|library| library.archive.clone()));
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.to_word()));

    let mut holders = Vec::new();
    let mut linked_size = 0;
    for file in files {
        let found = machine
            .on_disk(&file)
            .map(|it| device_code(&it))
            .unwrap_or_default();
        linked_size += found.linked_size;
        for code in found
            .relocatable
            .into_iter()
            .filter(|_| may_link_device_code)
        {
            holders.push(Holder {
                file: file.clone(),
                member: code.member,
                driver: code.driver,
                targets: code.targets.iter().map(|id| Target::new(id)).collect(),
                fault: code.fault,
            });
        }
    }
    let mut by_name = Vec::new();
    for Library {
        index,
        archive,
        has_shared_twin,
    } in libraries
    {
        if !has_shared_twin && holders.iter().any(|holder| holder.file == archive) {
            by_name.push((index, archive));
        }
    }
    LinkInputs {
        holders,
        by_name,
        linked_size,
        passed_over: None,
    }
}

/// Without `-fgpu-rdc`, a partial link or an archive may well be meant to stay relocatable.
fn may_link_device_code(call: &Invocation) -> bool {
    let is_intermediate = call.summary.is_partial_link || call.seen().has(opt::emit_static_lib);
    let choice = call.seen().switch(opt::fgpu_rdc, opt::fno_gpu_rdc);
    choice.unwrap_or(!is_intermediate)
}

fn device_code(file: &Path) -> Findings {
    let mut found = relocatable_code(file).unwrap_or_default();
    if !found.relocatable.is_empty() && device_link::is_product(file).unwrap_or(false) {
        found.relocatable.clear();
    }
    found
}

/// They are looked for in the folders where clang looks for device code.
fn libraries(machine: &dyn Machine, call: &Invocation) -> Vec<Library> {
    let args = call.seen();
    let mut folders: Vec<Path> = args
        .all(opt::L)
        .map(|arg| machine.path(arg.value()))
        .collect();
    folders.extend_from_slice(&machine.settings().library_path);
    let options = call.indexed().filter(|(_, arg)| arg.is(opt::l));
    let found =
        options.filter_map(|(index, arg)| find_library(machine, &folders, index, arg.value()));

    // With -fgpu-rdc, clang takes an archive's device code even if a shared library is beside it.
    let prefers_archives = call.summary.is_relocatable || args.iter().any(asks_for_archives);
    found
        .filter(|library| prefers_archives || !library.has_shared_twin)
        .collect()
}

fn asks_for_archives(arg: &Arg) -> bool {
    let is_for_linker = arg.is_any(&[opt::Wl_COMMA, opt::Xlinker]);
    arg.is(opt::r#static) || (is_for_linker && arg.value().contains_str("-Bstatic"))
}

fn find_library(
    machine: &dyn Machine,
    folders: &[Path],
    index: usize,
    name: &[u8],
) -> Option<Library> {
    let with_extension = |extension: &str| text::joined(text::joined("lib", name), extension);
    let file_name = match name.strip_prefix(b":") {
        Some(file) => file.into(),
        None if machine.os().is_windows() => text::joined(name, ".lib"),
        None => with_extension(".a"),
    };
    let files = folders.iter().map(|folder| folder.join(&file_name));
    let (position, archive) = files.enumerate().find(|(_, file)| machine.is_file(file))?;

    let has_shared = |folder: &Path| machine.is_file(&folder.join(with_extension(".so")));
    Some(Library {
        index,
        archive,
        has_shared_twin: folders[..=position].iter().any(has_shared),
    })
}
