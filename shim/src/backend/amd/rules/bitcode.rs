//! Spells out the decision about device libraries in clang's options.

use bstr::BString;

use super::context::Context;
use crate::backend::amd::device_code::Mode;
use crate::backend::amd::device_code::lists::List;
use crate::backend::amd::install::bitcode::Bitcode;
use crate::base::Result;
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::{Edit, Place, Query};

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let decision = context.device_code;
    let mut edits = Vec::new();
    if let Some(version) = decision.code_object.filter(|_| decision.pins_code_object) {
        let why = "a version that clang, the bitcode and the runtime all support";
        edits.push(Place::Front.put([format!("-mcode-object-version={version}")], why));
    }
    if let Ok(bitcode) = &context.install.bitcode {
        edits.extend(name_libraries(context, bitcode));
    }
    if decision.is_repair {
        edits = edits.into_iter().map(Edit::repair).collect();
    }
    Ok(edits)
}

fn name_libraries(context: &Context, bitcode: &Bitcode) -> Vec<Edit> {
    let call = context.call;
    let given_dir = call.seen().nonempty_value(opt::rocm_device_lib_path_EQ);
    let is_named = given_dir.is_some_and(|dir| context.machine.path(dir) == bitcode.dir.path);
    let has_only_device_passes = !call.builds_host() && call.only(Language::is_hip);
    match &context.device_code.mode {
        Mode::Unused => Vec::new(),
        Mode::ClangPicks { .. } if is_named => Vec::new(),
        // Clang picks from the last directory that it is given.
        Mode::ClangPicks { .. } => vec![name_dir(bitcode, Place::Back)],
        Mode::Explicit { lists, .. } => match lists.as_slice() {
            [only] if has_only_device_passes => vec![link_directly(bitcode, only)],
            // A named library comes from the first directory that has it.
            _ => vec![name_dir(bitcode, Place::Front), name_files(lists)],
        },
    }
}

fn name_dir(bitcode: &Bitcode, place: Place) -> Edit {
    let why = format!("their directory ({})", bitcode.dir.origin);
    place.put([bitcode.flag()], why)
}

/// `-Xclang` reaches every pass, so this works only for a command with a single target and no host pass.
fn link_directly(bitcode: &Bitcode, list: &List) -> Edit {
    let mut words: Vec<BString> = vec!["-nogpulib".into()];
    for file in &list.files {
        words.extend(["-Xclang", "-mlink-builtin-bitcode", "-Xclang"].map(BString::from));
        words.push(bitcode.dir.path.join(file).to_word());
    }
    Place::Front.put(words, format!("the libraries for {}", list.target))
}

/// `-Xarch_` is kept to the files that differ, since some caches refuse commands that use it.
fn name_files(lists: &[List]) -> Edit {
    let flag = |file: &String| format!("--hip-device-lib={file}");
    let longest = lists.iter().map(|list| list.files.len()).max();
    let mut words = Vec::new();
    for position in 0..longest.unwrap_or(0) {
        let first = lists[0].files.get(position);
        if lists.iter().all(|list| list.files.get(position) == first) {
            words.extend(first.map(flag));
            continue;
        }
        for list in lists {
            if let Some(file) = list.files.get(position) {
                words.extend([list.target.scope(), flag(file)]);
            }
        }
    }
    let why = "each target's libraries, which clang passes on as -mlink-builtin-bitcode";
    Place::Front.put(words, why)
}
