//! Makes clang's own detection agree with ours, on every version of clang.

use bstr::BString;

use super::{Context, Edit, Place, targets};
use crate::base::diagnostic::Result;
use crate::base::vars;
use crate::cmdline::query::{Phase, Query};
use crate::hip::root::{Hip, OLD_VERSION_FILE};

const PATH_FLAGS: &[&str] = &[
    "--rocm-path=",
    "--hip-path=",
    "--rocm-device-lib-path=",
    "--hip-version=",
];

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    // With -v, clang reports the install, and CMake reads the ROCm root from that.
    if call.compiles_hip() || call.is_hip_link() || call.args.has("-v") {
        return Ok(context
            .install
            .hip
            .as_ref()
            .map(|hip| name_install(context, hip))
            .unwrap_or_default());
    }
    if !call.is_hipcc()
        || matches!(call.phase, Phase::Query | Phase::Link)
        || targets::offloads_otherwise(call)
    {
        return Ok(Vec::new());
    }
    let steering = context
        .args()
        .filter(|(_, arg)| PATH_FLAGS.contains(&arg.name()));
    Ok(steering
        .map(|(index, _)| {
            Edit::remove(
                index,
                "it chose the install; clang would warn that it is unused",
            )
        })
        .collect())
}

fn name_install(context: &Context, hip: &Hip) -> Vec<Edit> {
    let (machine, args, root) = (context.machine, &context.call.args, &hip.root.path);
    let given = args.value("--hip-path=").filter(|given| !given.is_empty());
    let why = format!("HIP's root ({})", hip.root.origin);
    let mut edits = Vec::new();

    // An old clang takes --hip-path only with a bin/.hipVersion, but any --rocm-path. A new one lets
    // HIP_PATH beat --rocm-path.
    let may_be_old = context.clang.capabilities.takes_any_hip_path.map_or(
        machine.environment().get(vars::HIP_PATH).is_none() && given.is_none(),
        |takes_any| !takes_any,
    );
    if may_be_old && !machine.is_file(&root.join(OLD_VERSION_FILE)) {
        let cancel = given.map(|_| BString::from("--hip-path="));
        edits.push(Place::Back.put(cancel.into_iter().chain([root.after("--rocm-path=")]), why));
    } else if given.is_none_or(|given| machine.path(given) != *root) {
        edits.push(Place::Back.put([root.after("--hip-path=")], why));
    }
    if let Some(version) = context
        .install
        .version()
        .filter(|_| !args.has("--hip-version="))
    {
        edits.push(Place::Back.put(
            [format!("--hip-version={version}")],
            "not every clang reads every version file",
        ));
    }
    edits
}
