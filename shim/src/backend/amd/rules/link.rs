//! Links the HIP runtime.

use bstr::{BString, ByteSlice};

use super::{Context, Edit, Place};
use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::origin::Guess;
use crate::base::origin::Sourced;
use crate::cmdline::query::{Phase, Query};
use crate::hip::runtime::{Runtime, library_major};

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let (machine, call) = (context.machine, context.call);
    let mut edits = Vec::new();
    if call.is_hip_link() && !call.compiles_hip() && !call.args.has("--hip-link") {
        edits.push(Place::Front.put(
            ["--hip-link"],
            "no HIP source tells clang that this is a HIP link",
        ));
    }
    if call.is_hipcc() && call.phase == Phase::Link && machine.os().is_windows() {
        edits.extend(sdk_linker(context));
    }
    if !call.links_runtime() {
        return Ok(edits);
    }

    let runtime = context.install.runtime(machine)?;
    let folder = &runtime.folder.path;
    let library = match &runtime.file {
        Some(file) if runtime.numbered_file().is_some() => {
            [b"-l:", file.name().as_slice()].concat().into()
        }
        _ => BString::from("-lamdhip64"),
    };
    // Clang 15 always adds an rpath. Every later one looks in <hip>/lib for the unnumbered name.
    let clang_agrees = !context.clang.capabilities.always_adds_rpath
        && runtime.numbered_file().is_none()
        && context
            .install
            .hip
            .as_ref()
            .is_ok_and(|hip| *folder == hip.root.path.join("lib"));
    if !clang_agrees && context.clang.capabilities.has_no_hip_rt {
        edits.push(Place::Back.put(
            ["-no-hip-rt"],
            "clang's own flags for the runtime would not be right",
        ));
    }
    edits.push(Place::Back.put(
        [folder.after("-L"), library],
        format!("the runtime ({})", runtime.folder.origin),
    ));
    if wants_rpath(call) && !machine.os().is_windows() {
        let words = [
            "-Xlinker".into(),
            "-rpath".into(),
            "-Xlinker".into(),
            machine.absolute(folder).to_word(),
        ];
        edits.push(Place::Back.put::<BString>(words, "asked for by -frtlib-add-rpath"));
    }
    Ok(edits)
}

fn wants_rpath(call: &Invocation) -> bool {
    // Clang's table makes the negative form of --offload-add-rpath an alias of the positive one.
    let last = call
        .args
        .last_of(&["-frtlib-add-rpath", "-fno-rtlib-add-rpath"]);
    last.is_some_and(|arg| {
        arg.name() == "-frtlib-add-rpath" && arg.text() != "--no-offload-add-rpath"
    })
}

fn sdk_linker(context: &Context) -> Option<Edit> {
    let linker = context
        .clang
        .tool(context.machine, "lld-link")
        .filter(|_| !context.call.args.has_any(&["-fuse-ld=", "--ld-path="]))?;
    // Upstream clang looks beside itself and reports --ld-path as unused.
    let words = [
        "-fuse-ld=lld".into(),
        "--start-no-unused-arguments".into(),
        linker.after("--ld-path="),
        "--end-no-unused-arguments".into(),
    ];
    Some(Place::Front.put::<BString>(words, "the SDK's linker, not Visual Studio's"))
}

/// Warns when the linker will take a runtime that is not the chosen install's.
pub fn rival_runtime(context: &Context) -> Option<Diagnostic> {
    let (machine, call, install) = (context.machine, context.call, context.install);
    let ours = call
        .links_runtime()
        .then(|| install.runtime(machine).ok())??;
    let files = call
        .inputs
        .iter()
        .map(|input| call.args[input.index].text());
    let by_path = files
        .filter(|file| file.contains_str("libamdhip64.so"))
        .map(|file| machine.path(file));
    // The user's -L folders are searched before ours.
    let by_folder = call
        .args
        .all("-L")
        .map(|arg| machine.path(arg.value()).join("libamdhip64.so"));
    let (problem, fix) = match by_path
        .chain(by_folder.filter(|file| machine.is_file(file)))
        .next()
    {
        Some(theirs) => {
            let (version, major) = (
                install.installed_version()?,
                library_major(machine, &theirs)?,
            );
            let problem =
                format!("HIP {version} is in use, but the command links '{theirs}' of HIP {major}");
            (
                (major != version.major).then_some(problem)?,
                "make the build system use the same install",
            )
        }
        None if ours.file.is_none() => {
            let system = Sourced::guess(
                install.request.system_root(machine).join("usr"),
                Guess::DefaultPlace,
            );
            let file = Runtime::in_root(machine, &system).file?;
            let problem = format!(
                "{} has no HIP runtime library; the linker will take '{file}'",
                ours.folder
            );
            (problem, "set HIP_LIB_PATH to the library's folder")
        }
        None => return None,
    };
    Some(Diagnostic::new(problem).fix(format!("{fix}; HIPSHIM_MISMATCH=ignore accepts the mix")))
}
