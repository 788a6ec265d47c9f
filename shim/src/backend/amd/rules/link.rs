//! Links the HIP runtime.

use bstr::{BString, ByteSlice};

use super::context::Context;
use super::profiles;
use super::rpath::Rpath;
use crate::backend::amd::invocation::Invocation;
use crate::base::{Diagnostic, Path, Result, text};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::clang::table::quietly;
use crate::cmdline::{Edit, Place, Query};
use crate::hip::runtime::{Runtime, SHARED_LIBRARY, library_major};
use crate::machine::{Guess, Machine, Sourced};

const ACCEPT_THE_MIX: &str = "HIPSHIM_MISMATCH=ignore accepts the mix";

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (machine, call) = (context.machine, context.call);
    let mut edits = Vec::new();
    if call.is_hip_link() && !call.compiles_hip() && !call.summary.asks_for_hip_link {
        let why = "no HIP source tells clang that this is a HIP link";
        edits.push(Place::Front.put(["--hip-link"], why));
    }
    if call.is_hipcc() && call.phase() == Phase::Link && machine.os().is_windows() {
        edits.extend(sdk_linker(context));
    }
    let can_omit_runtime = call.is_hip_link() && context.clang.capabilities.has_no_hip_rt;
    if can_omit_runtime && call.summary.is_partial_link && !call.seen().has(opt::no_hip_rt) {
        edits.push(Place::Back.put(
            ["-no-hip-rt"],
            "a partial link cannot take a shared library",
        ));
    }
    if !call.links_runtime() {
        return Ok(edits);
    }

    let runtime = context.install.runtime(machine)?;
    let rpath = Rpath::of(context, &runtime)?;
    let by_clang = machine.absolute(&runtime.dir.path);
    let is_same_rpath = rpath.as_ref().is_none_or(|it| it.dirs[0] == by_clang);
    if can_omit_runtime && !(is_same_rpath && clang_agrees(context, &runtime)) {
        let why = "clang's own flags for the runtime would not be right";
        edits.push(Place::Back.put(["-no-hip-rt"], why));
        edits.extend(profiles::offload_library(context));
    }
    edits.push(name_runtime(&runtime));
    edits.extend(rpath.as_ref().map(Rpath::edit));
    Ok(edits)
}

/// Whether clang's own flags for the runtime would be right. It looks for the unversioned library
/// name in `<hip>/lib`.
fn clang_agrees(context: &Context, runtime: &Runtime) -> bool {
    let Ok(hip) = &context.install.hip else {
        return false;
    };
    !context.clang.capabilities.always_adds_rpath
        && runtime.numbered_file().is_none()
        && runtime.dir.path == hip.root.path.join("lib")
}

fn name_runtime(runtime: &Runtime) -> Edit {
    let library = match runtime.numbered_file() {
        Some(file) => text::joined("-l:", file.name()),
        None => "-lamdhip64".into(),
    };
    let why = format!("the runtime ({})", runtime.dir.origin);
    Place::Back.put([runtime.dir.path.after("-L"), library], why)
}

fn sdk_linker(context: &Context) -> Option<Edit> {
    if context
        .call
        .seen()
        .has_any(&[opt::fuse_ld_EQ, opt::ld_path_EQ])
    {
        return None;
    }
    let linker = context.clang.tool(context.machine, "lld-link")?;
    // Upstream clang looks beside itself and reports --ld-path as unused.
    let mut words = vec![BString::from("-fuse-ld=lld")];
    words.extend(quietly([linker.after("--ld-path=")]));
    Some(Place::Front.put(words, "the SDK's linker, not Visual Studio's"))
}

/// Warns when the linker will take a runtime that is not the chosen install's.
pub(super) fn rival_runtime(context: &Context) -> Option<Diagnostic> {
    let (machine, call) = (context.machine, context.call);
    if !call.links_runtime() {
        return None;
    }
    let ours = context.install.runtime(machine).ok()?;
    match users_runtime(machine, call) {
        Some(theirs) => other_release(context, &theirs),
        None if ours.file.is_none() => taken_from_system(context, &ours),
        None => None,
    }
}

/// A runtime that the command names by path, or has in a `-L` directory. The linker takes either
/// before the install's runtime.
fn users_runtime(machine: &dyn Machine, call: &Invocation) -> Option<Path> {
    let mut inputs = call.inputs.iter().map(|it| call.file(it));
    if let Some(file) = inputs.find(|file| file.contains_str(SHARED_LIBRARY)) {
        return Some(machine.path(file));
    }
    let dirs = call.seen().paths(machine, opt::L);
    let mut files = dirs.map(|dir| dir.join(SHARED_LIBRARY));
    files.find(|file| machine.is_file(file))
}

fn other_release(context: &Context, theirs: &Path) -> Option<Diagnostic> {
    let version = context.install.installed_version()?;
    let major = library_major(context.machine, theirs)?;
    if major == version.major {
        return None;
    }
    let message =
        format!("HIP {version} is in use, but the command links '{theirs}' of HIP {major}");
    let fix = format!("make the build system use the same install; {ACCEPT_THE_MIX}");
    Some(Diagnostic::new(message).fix(fix))
}

fn taken_from_system(context: &Context, ours: &Runtime) -> Option<Diagnostic> {
    let machine = context.machine;
    let usr = context.install.request.system_root(machine).join("usr");
    let file = Runtime::in_root(machine, &Sourced::guess(usr, Guess::DefaultPlace)).file?;
    let dir = &ours.dir;
    let message = format!("{dir} has no HIP runtime library; the linker will take '{file}'");
    let fix = format!("set HIP_LIB_PATH to the library's directory; {ACCEPT_THE_MIX}");
    Some(Diagnostic::new(message).fix(fix))
}
