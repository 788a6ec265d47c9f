//! Puts HIP's headers on the search path, and keeps another HIP from hiding them.

use super::{Context, Edit, Place};
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::vars;
use crate::clang::language::Language;
use crate::cmdline::query::Query;
use crate::hip::root as hip;
use crate::hip::root::{Hip, MAIN_HEADER};

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (machine, call) = (context.machine, context.call);
    let is_hip = call.any(|language| language == Language::Hip);
    // Plain C and C++ may call the runtime, and must then see the headers of the library they link.
    let may_use_hip = call.is_hipcc()
        && call.any(|language| matches!(language, Language::C | Language::Cxx | Language::Header))
        && !call.args.has("-nostdinc");
    // A HIP compile with no HIP has been refused before the rules run.
    let is_wanted = call.wants_gpu_headers() && (is_hip || may_use_hip);
    let Some(hip) = context.install.hip.as_ref().ok().filter(|_| is_wanted) else {
        return Ok(Vec::new());
    };
    let include = hip.include_folder();
    let mut edits = vec![Place::Back.put(
        ["-idirafter".into(), include.to_word()],
        format!("HIP's headers ({})", hip.root.origin),
    )];
    let system = system_folders(machine, call);
    if let Some(rival) =
        first_rival(machine, hip, &system).filter(|_| can_be_promoted(machine, hip, &system))
    {
        let why = format!("the HIP in {rival} would win over -idirafter");
        edits.push(Place::Back.put(["-isystem".into(), include.to_word()], why));
    }
    Ok(edits)
}

/// An include folder whose HIP wins over the chosen one in spite of our flags.
pub fn unbeatable_rival(
    machine: &dyn Machine,
    call: &Invocation,
    install: &Install,
) -> Option<Path> {
    let hip = install
        .hip
        .as_ref()
        .ok()
        .filter(|_| call.wants_gpu_headers())?;
    let system = system_folders(machine, call);
    // HIP headers among the user's own folders are meant, unless they are plainly another release's.
    // Clang ignores -I for a system folder.
    let own = call
        .args
        .all("-I")
        .map(|arg| machine.path(arg.value()))
        .filter(|folder| !system.contains(folder));
    let own: Vec<Path> = own
        .chain(
            call.args
                .all("-isystem")
                .map(|arg| machine.path(arg.value())),
        )
        .collect();
    let is_other_release = |folder: &Path| {
        let theirs = hip::own_version(machine, &folder.parent());
        theirs
            .zip(hip.version.as_ref())
            .is_some_and(|(theirs, ours)| theirs.release() != ours.release())
    };
    first_rival(machine, hip, &own)
        .filter(is_other_release)
        .or_else(|| first_rival(machine, hip, &machine.path_list(vars::CPATH)))
        .or_else(|| {
            first_rival(machine, hip, &system).filter(|_| !can_be_promoted(machine, hip, &system))
        })
}

/// The folders that clang searches after `-isystem` and before `-idirafter`.
struct SystemFolders {
    all: Vec<Path>,
    /// Where clang's default folders start in `all`.
    defaults: usize,
}

impl std::ops::Deref for SystemFolders {
    type Target = [Path];

    fn deref(&self) -> &[Path] {
        &self.all
    }
}

fn system_folders(machine: &dyn Machine, call: &Invocation) -> SystemFolders {
    let is_c = call.any(|language| language == Language::C) && !call.compiles_hip();
    let mut all = machine.path_list(if is_c {
        vars::C_INCLUDE_PATH
    } else {
        vars::CPLUS_INCLUDE_PATH
    });
    let defaults = all.len();
    if !machine.os().is_windows() && !call.args.has_any(&["-nostdinc", "-nostdlibinc"]) {
        let sysroot = machine.path(
            call.args
                .value("--sysroot=")
                .filter(|root| !root.is_empty())
                .unwrap_or("/".into()),
        );
        all.extend(["usr/local/include", "usr/include"].map(|folder| sysroot.join(folder)));
    }
    SystemFolders { all, defaults }
}

/// The first of the folders to have HIP's headers, unless they are the chosen ones.
fn first_rival(machine: &dyn Machine, hip: &Hip, folders: &[Path]) -> Option<Path> {
    let first = folders
        .iter()
        .find(|folder| machine.is_file(&folder.join(MAIN_HEADER)))?;
    let is_ours = *first == hip.include_folder()
        || machine.same_file(
            &first.join(MAIN_HEADER),
            &hip.include_folder().join(MAIN_HEADER),
        );
    (!is_ours).then(|| first.clone())
}

/// `-isystem` on a default folder would break the C++ library's `#include_next`.
fn can_be_promoted(machine: &dyn Machine, hip: &Hip, system: &SystemFolders) -> bool {
    let include = hip.include_folder();
    machine.is_file(&include.join(MAIN_HEADER))
        && !system.all[system.defaults..]
            .iter()
            .any(|it| machine.same_file(it, &include))
}
