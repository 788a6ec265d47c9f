//! What a refresh has changed, in words.

use super::manifest::Manifest;
use super::team::Team;
use crate::base::Path;
use crate::hip::version::Version;
use crate::machine::Machine;
use crate::machine::overlay::{COMPILER_PREFIX, TOOLKIT_ROOT};

/// An overlay at one time.
pub(super) struct State {
    pub manifest: Manifest,
    pub version: Option<Version>,
}

/// Nothing for an overlay that is new.
pub(super) fn between(machine: &dyn Machine, old: &State, new: &State) -> Vec<String> {
    let (Some(old_source), Some(new_source)) =
        (old.manifest.source(machine), new.manifest.source(machine))
    else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    if let (Some(then), Some(now)) = (&old.version, &new.version)
        && then.to_string() != now.to_string()
    {
        lines.push(format!("HIP's version, from {then} to {now}"));
    }
    // A symlink in the install may point to another compiler than before.
    if let (Some(then), Some(now)) = (clang_version(old), clang_version(new))
        && then != now
    {
        lines.push(format!("the compiler's version, from {then} to {now}"));
    }
    let (then, now) = (options(old), options(new));
    lines.extend(missing_in(&now, &then).map(|it| format!("it no longer has {it}")));
    lines.extend(missing_in(&then, &now).map(|it| format!("it now has {it}")));
    for ((part, then), (_, now)) in parts(machine, old).into_iter().zip(parts(machine, new)) {
        if let (Some(then), Some(now)) = (then, now)
            && then != now
            && !machine.same_file(&then, &now)
        {
            lines.push(format!("{part}, from {then} to {now}"));
        }
    }
    let (then, now) = (old_source.prefixes(machine), new_source.prefixes(machine));
    lines.extend(missing_in(&then, &now).map(|it| format!("it now gathers {it}")));
    lines.extend(missing_in(&now, &then).map(|it| format!("it no longer gathers {it}")));

    let added = new.manifest.count_missing_in(&old.manifest);
    let removed = old.manifest.count_missing_in(&new.manifest);
    if added + removed > 0 {
        lines.push(format!(
            "its entries, with {added} added and {removed} removed"
        ));
    }
    lines
}

fn missing_in<'a, T: PartialEq>(list: &'a [T], items: &'a [T]) -> impl Iterator<Item = &'a T> {
    items.iter().filter(|it| !list.contains(it))
}

/// Read from the name of the overlay's link to clang's resource directory, `lib/clang/<version>`.
fn clang_version(state: &State) -> Option<&str> {
    let mut places = state.manifest.places();
    places.find_map(|it| it.strip_prefix("lib/clang/"))
}

fn options(state: &State) -> Vec<String> {
    state.manifest.team.iter().flat_map(Team::options).collect()
}

/// Where the links to each part lead.
fn parts(machine: &dyn Machine, state: &State) -> [(&'static str, Option<Path>); 5] {
    let target = |place: &str| state.manifest.link_target(machine, place);
    // An overlay of manifest format 1 links the compiler as `lib/llvm`.
    let compiler = [
        COMPILER_PREFIX,
        &format!("{COMPILER_PREFIX}/bin"),
        "lib/llvm",
    ]
    .map(target);
    [
        ("HIP's headers", target("include/hip")),
        ("the runtime", target("lib/libamdhip64.so")),
        ("the compiler", compiler.into_iter().flatten().next()),
        ("the device libraries", target("amdgcn/bitcode")),
        ("the toolkit", target(TOOLKIT_ROOT)),
    ]
}
