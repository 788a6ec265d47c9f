//! Spells out the decision about device libraries in clang's options.

use bstr::BString;
use xxhash_rust::xxh3::Xxh3;

use super::device_code::{Lists, Mode};
use super::{Context, Edit, Place};
use crate::base::diagnostic::Result;
use crate::base::path::Path;
use crate::base::vars;
use crate::clang::language::Language;
use crate::cmdline::query::Query;

const FOLDER_FLAG: &str = "--rocm-device-lib-path=";

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (call, decision) = (context.call, context.device_code);
    let Ok(bitcode) = &context.install.bitcode else {
        return Ok(Vec::new());
    };
    let folder = &bitcode.folder.path;
    let name_folder = |place: Place| {
        place.put(
            [folder.after(FOLDER_FLAG)],
            format!("their folder ({})", bitcode.folder.origin),
        )
    };

    let pin = |version: u32| {
        Place::Front.put(
            [format!("-mcode-object-version={version}")],
            "a version that clang, the bitcode and the runtime all support",
        )
    };
    let mut edits: Vec<Edit> = decision.pinned_code_object.map(pin).into_iter().collect();
    match &decision.mode {
        Mode::Unused => {}
        Mode::ClangPicks { .. }
            if call
                .args
                .value(FOLDER_FLAG)
                .is_some_and(|given| !given.is_empty()) => {}
        // Clang picks from the last folder that it is given.
        Mode::ClangPicks { .. } => edits.push(name_folder(Place::Back)),
        Mode::Explicit { lists, .. }
            if lists.len() == 1 && !call.builds_host() && call.only(Language::is_hip) =>
        {
            let link = |file: &String| {
                [
                    "-Xclang".into(),
                    "-mlink-builtin-bitcode".into(),
                    "-Xclang".into(),
                    folder.join(file).to_word(),
                ]
            };
            let words = [BString::from("-nogpulib")]
                .into_iter()
                .chain(lists[0].1.iter().flat_map(link));
            edits.push(Place::Front.put(words, format!("the libraries for {}", lists[0].0)));
        }
        // A named library comes from the first folder that has it.
        Mode::Explicit { lists, .. } => {
            edits.extend([name_folder(Place::Front), name_files(lists)])
        }
    }
    if decision.is_mixed {
        edits = edits.into_iter().map(Edit::repair).collect();
    }
    if !matches!(decision.mode, Mode::Unused)
        && context.machine.variable(vars::HIP_CLANG_LAUNCHER).is_some()
    {
        let why =
            "compiler caches do not hash the device libraries; clang ignores this digest of them";
        edits.push(Place::Front.put(
            [format!(
                "-frandom-seed=bitcode-{:016x}",
                digest(context, folder)
            )],
            why,
        ));
    }
    Ok(edits)
}

/// `-Xarch_` is kept to the files that differ, since some caches refuse commands that use it.
fn name_files(lists: &Lists) -> Edit {
    let mut words = Vec::new();
    let longest = lists
        .iter()
        .map(|(_, files)| files.len())
        .max()
        .unwrap_or(0);
    for position in 0..longest {
        let is_shared = lists
            .iter()
            .all(|(_, files)| files.get(position) == lists[0].1.get(position));
        for (target, files) in if is_shared { &lists[..1] } else { lists } {
            let scope = (!is_shared).then(|| format!("-Xarch_{target}"));
            let file = files
                .get(position)
                .map(|file| format!("--hip-device-lib={file}"));
            words.extend(
                file.into_iter()
                    .flat_map(|file| scope.clone().into_iter().chain([file])),
            );
        }
    }
    Place::Front.put(
        words,
        "each target's libraries, which clang passes on as -mlink-builtin-bitcode",
    )
}

fn digest(context: &Context, folder: &Path) -> u64 {
    const LIMIT: usize = 16 << 20;
    let mut names = context.machine.list(folder);
    names.retain(|name| name.ends_with(b".bc") && name != "opencl.bc");
    names.sort();
    let mut hasher = Xxh3::new();
    for name in names {
        hasher.update(
            &context
                .machine
                .read_start(&folder.join(name), LIMIT)
                .unwrap_or_default(),
        );
    }
    hasher.digest()
}
