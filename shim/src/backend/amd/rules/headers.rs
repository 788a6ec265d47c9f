//! Puts HIP's headers on the search path, and keeps another HIP from hiding them.

use bstr::{BString, ByteSlice};

use super::context::Context;
use super::libc_headers::is_misplaced;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::base::{Path, Result};
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::{Edit, Name, Place, Query};
use crate::hip::root::{Hip, MAIN_HEADER, own_version};
use crate::machine::{Machine, vars};

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (machine, call) = (context.machine, context.call);
    // A HIP compile with no HIP has been refused before the rules run.
    let (true, Ok(hip)) = (wants_headers(call), &context.install.hip) else {
        return Ok(Vec::new());
    };
    let include = hip.include_dir().to_word();
    let why = format!("HIP's headers ({})", hip.root.origin);
    let mut edits = vec![Place::Back.put(["-idirafter".into(), include.clone()], why)];

    let system = SystemDirs::of(machine, call);
    if let Some(rival) = first_rival(machine, hip, &system.all())
        && system.can_be_beaten_by(machine, hip)
    {
        let why = format!("the HIP in {rival} would win over -idirafter");
        edits.push(Place::Back.put(["-isystem".into(), include], why));
    }
    Ok(edits)
}

/// Wrapper headers go first on the search path, so that each can `#include_next` the header that it hides.
pub(super) fn wrappers(context: &Context) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for (header, directory) in &context.facts.wrapper_headers {
        let words = ["-isystem".into(), directory.clone()?.to_word()];
        edits.push(Place::Front.repair(words, header.why));
    }
    Ok(edits)
}

/// Hides from clang what another release's module has put on `CPATH`.
pub(super) fn variable(context: &Context) -> Option<(&'static str, BString)> {
    let (machine, hip) = (context.machine, context.install.hip.as_ref().ok()?);
    let kept = cpath(machine, hip);
    if kept.len() == machine.settings().include_path.len() {
        return None;
    }
    // An empty entry means the current directory, and stays.
    let separator = [machine.os().list_separator()];
    let text = machine.settings().include_path_text.as_ref()?;
    let entries = text
        .split_str(&separator)
        .filter(|it| it.is_empty() || kept.contains(&machine.path(it)));
    Some((vars::CPATH, bstr::join(separator, entries).into()))
}

/// The directories of `CPATH`. If a file of `hipshim env` or `setup` was the last to name the
/// install, those with another release's headers are left out.
fn cpath(machine: &dyn Machine, hip: &Hip) -> Vec<Path> {
    let settings = machine.settings();
    let mut dirs = settings.include_path.clone();
    dirs.retain(|dir| !(settings.is_pinned && is_other_release(machine, hip, dir)));
    dirs
}

fn wants_headers(call: &Invocation) -> bool {
    let is_hip = call.any(|language| language == Language::Hip);
    // Sources in other languages may include HIP's headers too, and need those of the runtime that they link.
    let may_use_hip =
        call.is_hipcc() && call.any(Language::reads_headers) && !call.seen().has(opt::nostdinc);
    call.summary.allows_gpu_headers && (is_hip || may_use_hip)
}

/// An include directory whose HIP wins over the chosen one in spite of our flags.
pub(crate) fn unbeatable_rival(
    machine: &dyn Machine,
    call: &Invocation,
    install: &Install,
) -> Option<Path> {
    let (true, Ok(hip)) = (call.summary.allows_gpu_headers, &install.hip) else {
        return None;
    };
    let system = SystemDirs::of(machine, call);
    let system_dirs = system.all();

    // HIP headers in the user's own directories are taken as deliberate, unless they are another release's.
    let own_dirs = users_dirs(machine, call, &system_dirs);
    if let Some(rival) = first_rival(machine, hip, &own_dirs)
        && is_other_release(machine, hip, &rival)
    {
        return Some(rival);
    }
    if let Some(rival) = first_rival(machine, hip, &cpath(machine, hip)) {
        return Some(rival);
    }
    let rival = first_rival(machine, hip, &system_dirs)?;
    (!system.can_be_beaten_by(machine, hip)).then_some(rival)
}

/// The `-I` directories, then the `-isystem` ones. Clang ignores `-I` for a system directory.
fn users_dirs(machine: &dyn Machine, call: &Invocation, system: &[Path]) -> Vec<Path> {
    let named_by = |name: Name| call.seen().paths(machine, name);
    let mut dirs: Vec<Path> = named_by(opt::I).collect();
    dirs.retain(|dir| !system.contains(dir));
    dirs.extend(named_by(opt::isystem).filter(|it| !is_misplaced(machine, call, it.text())));
    dirs
}

fn is_other_release(machine: &dyn Machine, hip: &Hip, include: &Path) -> bool {
    match (own_version(machine, &include.parent()), &hip.version) {
        (Some(theirs), Some(ours)) => theirs.release() != ours.release(),
        _ => false,
    }
}

/// The first of the directories to have HIP's headers, unless they are the chosen ones.
fn first_rival(machine: &dyn Machine, hip: &Hip, dirs: &[Path]) -> Option<Path> {
    let has_hip = |dir: &&Path| machine.is_file(&dir.join(MAIN_HEADER));
    let first = dirs.iter().find(has_hip)?;
    let ours = hip.include_dir();
    let is_ours =
        *first == ours || machine.same_file(&first.join(MAIN_HEADER), &ours.join(MAIN_HEADER));
    (!is_ours).then(|| first.clone())
}

/// The directories that clang searches after `-isystem` and before `-idirafter`.
struct SystemDirs {
    from_variable: Vec<Path>,
    defaults: Vec<Path>,
}

impl SystemDirs {
    fn of(machine: &dyn Machine, call: &Invocation) -> Self {
        let settings = machine.settings();
        let is_c = call.any(|language| language == Language::C) && !call.compiles_hip();
        let mut from_variable = if is_c {
            settings.c_include_path.clone()
        } else {
            settings.cxx_include_path.clone()
        };
        from_variable.retain(|it| !is_misplaced(machine, call, it.text()));

        let mut defaults = Vec::new();
        if !machine.os().is_windows() && !call.seen().has_any(&[opt::nostdinc, opt::nostdlibinc]) {
            let sysroot = call.seen().nonempty_value(opt::sysroot_EQ);
            let root = machine.path(sysroot.unwrap_or("/".into()));
            defaults = vec![root.join("usr/local/include"), root.join("usr/include")];
        }
        Self {
            from_variable,
            defaults,
        }
    }

    fn all(&self) -> Vec<Path> {
        [self.from_variable.as_slice(), &self.defaults].concat()
    }

    /// `-isystem` on a default directory would break the C++ library's `#include_next`.
    fn can_be_beaten_by(&self, machine: &dyn Machine, hip: &Hip) -> bool {
        let include = hip.include_dir();
        let is_the_same = |default: &Path| machine.same_file(default, &include);
        machine.is_file(&include.join(MAIN_HEADER)) && !self.defaults.iter().any(is_the_same)
    }
}
